package px.executor.vector;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.List;
import px.plan.value.Digits;
import px.plan.value.Numeric;
import px.plan.value.ValueBuffer;

/** The two forms that a vector gives to {@code numeric} values. */
public final class Decimals {
  /** The largest scale of the compact form. */
  public static final int MAX_SCALE = Digits.MAX_POWER;

  private static final List<Numeric.Form> FORMS = List.of(Numeric.Form.values());
  private static final int HEADER = 1 + Integer.BYTES;

  private Decimals() {}

  public static boolean fitsTimes(long word, long factor) {
    return Math.multiplyHigh(word, factor) == (word * factor) >> 63;
  }

  public static boolean fitsCompact(Numeric number) {
    return number.isFinite()
        && number.value().scale() <= MAX_SCALE
        && number.value().precision() <= MAX_SCALE;
  }

  /** Adds a value in the wide form, and returns its code. */
  public static int add(Heap heap, Numeric number) {
    BigDecimal value = number.value();
    if (number.isFinite() && value.precision() <= Digits.MAX_POWER) {
      return add(heap, value.scaleByPowerOfTen(value.scale()).longValue(), value.scale());
    }
    byte[] digits = value.unscaledValue().toByteArray();
    return heap.commit(
        start(heap, number.form(), value.scale(), digits.length).put(digits).position());
  }

  static int add(Heap heap, long unscaled, int scale) {
    return heap.commit(
        start(heap, Numeric.Form.FINITE, scale, Long.BYTES).putLong(unscaled).position());
  }

  static int add(Heap heap, Int128 unscaled, int scale) {
    return heap.commit(
        start(heap, Numeric.Form.FINITE, scale, 2 * Long.BYTES)
            .putLong(unscaled.high())
            .putLong(unscaled.low())
            .position());
  }

  /** The wide form is the form, the scale, and then the unscaled value in two's complement. */
  @SuppressWarnings("EnumOrdinal") // Only processes of one build exchange this form.
  private static ByteBuffer start(Heap heap, Numeric.Form form, int scale, int length) {
    int at = heap.reserve(HEADER + length);
    return ByteBuffer.wrap(heap.bytes(), at, HEADER + length)
        .put((byte) form.ordinal())
        .putInt(scale);
  }

  /** Sets the unscaled value of a wide numeric, unless it is not finite or is wider still. */
  public static boolean readInto(Int128 unscaled, Heap heap, int code) {
    byte[] bytes = heap.bytes();
    int at = heap.start(code) + HEADER;
    int end = heap.end(code);
    if (FORMS.get(bytes[at - HEADER]) != Numeric.Form.FINITE || end - at > 2 * Long.BYTES) {
      return false;
    }
    int highBytes = end - at - Long.BYTES;
    long first = ValueBuffer.longAt(bytes, at);
    if (highBytes > 0) {
      unscaled.set(
          first >> (Long.SIZE - Byte.SIZE * highBytes),
          ValueBuffer.longAt(bytes, end - Long.BYTES));
    } else {
      unscaled.set(first >> 63, first >> (-Byte.SIZE * highBytes));
    }
    return true;
  }

  public static int scale(Heap heap, int code) {
    return ValueBuffer.intAt(heap.bytes(), heap.start(code) + 1);
  }

  public static Numeric read(Heap heap, int code) {
    byte[] bytes = heap.bytes();
    int at = heap.start(code);
    int scale = scale(heap, code);
    int length = heap.length(code) - HEADER;
    return new Numeric(
        FORMS.get(bytes[at]),
        length == Long.BYTES
            ? BigDecimal.valueOf(ValueBuffer.longAt(bytes, at + HEADER), scale)
            : new BigDecimal(new BigInteger(bytes, at + HEADER, length), scale));
  }
}
