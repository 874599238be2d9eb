package px.executor.replica;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import px.catalog.Unsupported;
import px.executor.vector.Decimals;
import px.executor.vector.VectorBuilder;
import px.plan.Kind;
import px.plan.Type;
import px.plan.value.NumericForms;
import px.plan.value.ValueBuffer;

/** Reads values as PostgreSQL sends them: in binary, but for opaque ones, which come as text. */
public final class ValueReader {
  private final Type type;
  private final Kind kind;
  private final byte[][] labels;

  public ValueReader(Type type) {
    this.type = type;
    this.kind = type.kind();
    this.labels = type.labels().stream().map(label -> label.getBytes(UTF_8)).toArray(byte[][]::new);
  }

  /** Appends one field; a negative length means NULL. */
  public void read(byte[] bytes, int offset, int length, VectorBuilder out) {
    if (length < 0) {
      out.appendNull();
      return;
    }
    switch (kind) {
      case NUMERIC -> readNumeric(bytes, offset, out);
      case TEXT, BPCHAR, INTERVAL, UUID, BYTEA, OPAQUE -> out.appendBytes(bytes, offset, length);
      default -> out.appendWord(word(bytes, offset, length));
    }
  }

  /** A value that is neither a numeric nor a byte string. */
  public long word(byte[] bytes, int offset, int length) {
    return switch (kind) {
      case BOOL -> bytes[offset] != 0 ? 1 : 0;
      case INT2 -> ValueBuffer.shortAt(bytes, offset);
      case INT4, DATE -> ValueBuffer.intAt(bytes, offset);
      case FLOAT4 ->
          Double.doubleToRawLongBits(Float.intBitsToFloat(ValueBuffer.intAt(bytes, offset)));
      case ENUM -> position(bytes, offset, length);
      default -> ValueBuffer.longAt(bytes, offset);
    };
  }

  private static void readNumeric(byte[] bytes, int offset, VectorBuilder out) {
    long unscaled = NumericForms.readUnscaled(bytes, offset);
    int scale = NumericForms.readScale(bytes, offset);
    if (unscaled == NumericForms.WIDE || scale > Decimals.MAX_SCALE) {
      out.appendNumeric(NumericForms.read(bytes, offset));
    } else {
      out.appendDecimal(unscaled, scale, scale);
    }
  }

  private int position(byte[] bytes, int offset, int length) {
    for (int i = 0; i < labels.length; i++) {
      byte[] label = labels[i];
      if (label.length == length
          && Arrays.equals(label, 0, length, bytes, offset, offset + length)) {
        return i;
      }
    }
    throw new Unsupported("the enum " + type.sqlName() + " has just changed");
  }
}
