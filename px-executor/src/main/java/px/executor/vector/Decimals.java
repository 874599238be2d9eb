package px.executor.vector;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.LongStream;
import px.plan.value.Numeric;

/** The two forms that a vector gives to {@code numeric} values. */
public final class Decimals {
  /** The largest scale of the compact form. */
  public static final int MAX_SCALE = 18;

  private static final long[] POWERS =
      LongStream.iterate(1, power -> power * 10).limit(MAX_SCALE + 1).toArray();
  private static final List<Numeric.Form> FORMS = List.of(Numeric.Form.values());
  private static final int HEADER = 1 + Integer.BYTES;

  private Decimals() {}

  public static long powerOfTen(int exponent) {
    return POWERS[exponent];
  }

  public static boolean fitsTimes(long word, long factor) {
    return Math.multiplyHigh(word, factor) == (word * factor) >> 63;
  }

  public static boolean fitsCompact(Numeric number) {
    return number.isFinite()
        && number.value().scale() <= MAX_SCALE
        && number.value().precision() <= MAX_SCALE;
  }

  /** Adds a value in the wide form, and returns its code. */
  @SuppressWarnings("EnumOrdinal") // Only processes of one build exchange this form.
  public static int add(Heap heap, Numeric number) {
    byte[] digits = number.value().unscaledValue().toByteArray();
    int at = heap.reserve(HEADER + digits.length);
    ByteBuffer.wrap(heap.bytes(), at, HEADER + digits.length)
        .put((byte) number.form().ordinal())
        .putInt(number.value().scale())
        .put(digits);
    return heap.commit(at + HEADER + digits.length);
  }

  public static Numeric read(Heap heap, int code) {
    byte[] bytes = heap.bytes();
    int at = heap.start(code);
    var digits = new BigInteger(bytes, at + HEADER, heap.length(code) - HEADER);
    return new Numeric(
        FORMS.get(bytes[at]), new BigDecimal(digits, ByteBuffer.wrap(bytes).getInt(at + 1)));
  }
}
