package px.server.wire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.impossibl.postgres.utils.ByteBufs;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.nio.charset.Charset;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Writes a run of messages, of either direction, to be sent in one piece. */
public final class Messages {
  private final ByteBuf bytes = Unpooled.buffer();

  public ByteBuf bytes() {
    return bytes;
  }

  public Messages add(byte type, Consumer<ByteBuf> body) {
    bytes.writeByte(type);
    return untyped(body);
  }

  /** A message of the startup phase, which has a length but no type. */
  public Messages untyped(Consumer<ByteBuf> body) {
    int start = bytes.writerIndex();
    bytes.writeInt(0);
    body.accept(bytes);
    bytes.setInt(start, bytes.writerIndex() - start);
    return this;
  }

  /** A message with no body. */
  public Messages add(byte type) {
    return add(type, _ -> {});
  }

  public Messages add(Frame frame) {
    return add(frame.type(), body -> body.writeBytes(frame.body()));
  }

  public Messages query(byte[] sql) {
    return add(Request.QUERY, body -> ByteBufs.writeCString(body, sql));
  }

  public Messages parse(String statement, byte[] sql, List<Integer> types) {
    return add(
        Request.PARSE,
        body -> {
          writeName(body, statement);
          ByteBufs.writeCString(body, sql);
          body.writeShort(types.size());
          types.forEach(body::writeInt);
        });
  }

  /** {@code binary} says which result columns are wanted in binary; empty asks for text. */
  public Messages bind(String portal, String statement, Arguments arguments, List<Boolean> binary) {
    return add(
        Request.BIND,
        body -> {
          writeName(body, portal);
          writeName(body, statement);
          body.writeShort(arguments.formats().size());
          arguments.formats().forEach(body::writeShort);
          writeValues(body, arguments.values());
          body.writeShort(binary.size());
          binary.forEach(column -> body.writeShort(column ? 1 : 0));
        });
  }

  /** {@code kind} is {@link Request#STATEMENT} or {@link Request#PORTAL}. */
  public Messages describe(byte kind, String name) {
    return add(Request.DESCRIBE, body -> writeName(body.writeByte(kind), name));
  }

  public Messages close(byte kind, String name) {
    return add(Request.CLOSE, body -> writeName(body.writeByte(kind), name));
  }

  /** A limit of 0 asks for every row. */
  public Messages execute(String portal, int rowLimit) {
    return add(
        Request.EXECUTE,
        body -> {
          writeName(body, portal);
          body.writeInt(rowLimit);
        });
  }

  public Messages commandComplete(String tag) {
    return add(Reply.COMMAND_COMPLETE, body -> writeName(body, tag));
  }

  public Messages dataRow(List<String> values, Charset charset) {
    List<byte @Nullable []> encoded =
        values.stream().<byte @Nullable []>map(value -> value.getBytes(charset)).toList();
    return add(Reply.DATA_ROW, body -> writeValues(body, encoded));
  }

  private static void writeValues(ByteBuf body, List<byte @Nullable []> values) {
    body.writeShort(values.size());
    for (byte[] value : values) {
      if (value == null) {
        body.writeInt(-1);
      } else {
        body.writeInt(value.length).writeBytes(value);
      }
    }
  }

  private static void writeName(ByteBuf body, String name) {
    ByteBufs.writeCString(body, name, ISO_8859_1);
  }
}
