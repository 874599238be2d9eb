package px.server.wire;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.buffer.ByteBuf;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the fields of a message's body in order. A field that overruns it is a violation. */
public final class Fields {
  /** PostgreSQL tells statements and portals apart by this many bytes of their names. */
  private static final int NAME_BYTES = 63;

  private final ByteBuf bytes;
  private final int end;
  private int at;

  Fields(ByteBuf bytes, int start, int end) {
    this.bytes = bytes;
    this.at = start;
    this.end = end;
  }

  public byte int8() {
    return bytes.getByte(advance(1));
  }

  public int int16() {
    return bytes.getUnsignedShort(advance(2));
  }

  public int int32() {
    return bytes.getInt(advance(4));
  }

  public byte[] bytes(int count) {
    int start = advance(count);
    byte[] copy = new byte[count];
    bytes.getBytes(start, copy);
    return copy;
  }

  public byte[] rest() {
    return bytes(end - at);
  }

  /** The bytes up to the next zero, which is skipped. */
  public byte[] terminated() {
    byte[] text = bytes(terminatedLength());
    at++;
    return text;
  }

  public String string(Charset charset) {
    return new String(terminated(), charset);
  }

  /** The name of a statement or a portal, one character for each byte. */
  public String name() {
    int length = terminatedLength();
    int start = advance(length + 1);
    return length == 0 ? "" : bytes.toString(start, Math.min(length, NAME_BYTES), ISO_8859_1);
  }

  /** A counted list of type OIDs, as Parse and ParameterDescription hold. */
  public List<Integer> types() {
    int count = int16();
    var types = new ArrayList<Integer>();
    for (int i = 0; i < count; i++) {
      types.add(int32());
    }
    return types;
  }

  /** A counted list of values, as DataRow and Bind hold. */
  public List<byte @Nullable []> values() {
    int count = int16();
    var values = new ArrayList<byte @Nullable []>();
    for (int i = 0; i < count; i++) {
      int length = int32();
      values.add(length == -1 ? null : bytes(length));
    }
    return values;
  }

  /** Checks that no bytes are left over. */
  public void end() {
    if (at != end) {
      throw new ProtocolViolation("invalid message format");
    }
  }

  private int terminatedLength() {
    int zero = bytes.indexOf(at, end, (byte) 0);
    if (zero < 0) {
      throw new ProtocolViolation("invalid string in message");
    }
    return zero - at;
  }

  private int advance(int count) {
    if (count < 0 || count > end - at) {
      throw new ProtocolViolation("insufficient data left in message");
    }
    at += count;
    return at - count;
  }
}
