package px.server.wire;

import com.impossibl.postgres.utils.ByteBufs;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;

/** The message that names and types the columns of a result. */
public final class RowDescription {
  private static final int TEXT_OID = 25;

  /** One column; {@code binary} is the format that the client's Bind asked for. */
  public record Column(String name, int typeOid, boolean binary) {}

  private RowDescription() {}

  public static List<Column> read(Frame description, Charset charset) {
    Fields fields = description.fields();
    int count = fields.int16();
    var columns = new ArrayList<Column>(count);
    for (int i = 0; i < count; i++) {
      String name = fields.string(charset);
      fields.bytes(6); // The table and column that it comes from.
      int typeOid = fields.int32();
      fields.bytes(6); // The type's length and modifier.
      columns.add(new Column(name, typeOid, fields.int16() == 1));
    }
    return columns;
  }

  /** Describes columns of type text. */
  public static Messages ofText(List<String> names, Charset charset) {
    return new Messages()
        .add(
            Reply.ROW_DESCRIPTION,
            body -> {
              body.writeShort(names.size());
              for (String name : names) {
                ByteBufs.writeCString(body, name, charset);
                body.writeZero(6).writeInt(TEXT_OID).writeShort(-1).writeInt(-1).writeShort(0);
              }
            });
  }
}
