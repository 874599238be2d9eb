package px.server.wire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.impossibl.postgres.utils.ByteBufs;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.nio.charset.Charset;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import px.catalog.SqlError;
import px.catalog.SqlState;

/** ErrorResponse and NoticeResponse, which hold the same tagged fields. */
public final class Report {
  private static final char POSITION = 'P';

  private Report() {}

  /** The message for a report of px's own. ERROR and FATAL are errors; the rest are notices. */
  public static Frame of(String severity, SqlError report, Charset charset) {
    var fields = new LinkedHashMap<Character, @Nullable String>();
    fields.put('S', severity);
    fields.put('V', severity);
    fields.put('C', report.sqlState());
    fields.put('M', report.getMessage());
    fields.put('D', report.detail());
    fields.put('H', report.hint());
    boolean error = severity.equals("ERROR") || severity.equals("FATAL");
    return write(error ? Reply.ERROR : Reply.NOTICE, fields, charset);
  }

  public static SqlError read(Frame report, Charset charset) {
    Map<Character, @Nullable String> fields = fields(report, charset);
    String state = fields.get('C');
    String message = fields.get('M');
    return new SqlError(
        state == null ? SqlState.INTERNAL_ERROR : state,
        message == null ? "" : message,
        fields.get('D'),
        fields.get('H'));
  }

  /** Whether the server closes the connection after this error. */
  public static boolean isFatal(Frame error) {
    return !"ERROR".equals(fields(error, ISO_8859_1).get('V'));
  }

  /** The same report, for a statement that stands {@code characters} further into the text. */
  public static Frame shifted(Frame report, int characters) {
    Map<Character, @Nullable String> fields = fields(report, ISO_8859_1);
    String position = fields.get(POSITION);
    if (position != null) {
      fields.put(POSITION, String.valueOf(Integer.parseInt(position) + characters));
    }
    return write(report.type(), fields, ISO_8859_1);
  }

  private static Map<Character, @Nullable String> fields(Frame report, Charset charset) {
    var fields = new LinkedHashMap<Character, @Nullable String>();
    Fields body = report.fields();
    for (byte tag = body.int8(); tag != 0; tag = body.int8()) {
      fields.put((char) tag, body.string(charset));
    }
    return fields;
  }

  private static Frame write(byte type, Map<Character, @Nullable String> fields, Charset charset) {
    ByteBuf body = Unpooled.buffer();
    fields.forEach((tag, text) -> {
      if (text != null) {
        ByteBufs.writeCString(body.writeByte(tag), text.replace('\0', ' '), charset);
      }
    });
    return new Frame(type, ByteBufUtil.getBytes(body.writeByte(0)));
  }
}
