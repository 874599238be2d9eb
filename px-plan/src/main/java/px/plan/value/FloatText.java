package px.plan.value;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;

/**
 * Prints floats as PostgreSQL does. Its shortest form is not Java's: it never takes a decimal that
 * lies exactly halfway between two floats, so 1e23 prints as 9.999999999999999e+22. The digits are
 * found by the Schubfach method, with an open rounding interval.
 */
public final class FloatText {
  public static final int DOUBLE_DIGITS = 15;
  public static final int REAL_DIGITS = 6;

  private static final int MIN_EXPONENT = -324;
  private static final int MAX_EXPONENT = 292;

  /** For each decimal exponent k, the leading 126 bits of 10^-k rounded up, as two halves. */
  private static final long[] INVERSE_POWERS = inversePowers();

  private FloatText() {}

  private static long[] inversePowers() {
    long[] table = new long[2 * (MAX_EXPONENT - MIN_EXPONENT + 1)];
    for (int k = MIN_EXPONENT; k <= MAX_EXPONENT; k++) {
      int shift = 125 - log2OfPowerOfTen(-k);
      BigInteger power = BigInteger.TEN.pow(Math.abs(k));
      BigInteger bits =
          k <= 0 ? power.shiftLeft(shift) : BigInteger.ONE.shiftLeft(shift).divide(power);
      bits = bits.add(BigInteger.ONE);
      table[2 * (k - MIN_EXPONENT)] = bits.shiftRight(63).longValue();
      table[2 * (k - MIN_EXPONENT) + 1] = bits.longValue() & Long.MAX_VALUE;
    }
    return table;
  }

  private static int log2OfPowerOfTen(int exponent) {
    return (int) ((exponent * 913_124_641_741L) >> 38);
  }

  /** A {@code float8} under a value of {@code extra_float_digits}. */
  public static void writeDouble(double value, int extraDigits, ValueBuffer out) {
    if (!writeUnusual(value, extraDigits, DOUBLE_DIGITS, out)) {
      long bits = Double.doubleToRawLongBits(value);
      writeShortest(
          bits & (1L << 52) - 1, (int) (bits >> 52) & 0x7ff, 52, 1075, DOUBLE_DIGITS, out);
    }
  }

  public static void writeReal(float value, int extraDigits, ValueBuffer out) {
    if (!writeUnusual(value, extraDigits, REAL_DIGITS, out)) {
      int bits = Float.floatToRawIntBits(value);
      writeShortest(bits & (1 << 23) - 1, bits >> 23 & 0xff, 23, 150, REAL_DIGITS, out);
    }
  }

  /** Writes the sign, and all the rest unless that is a shortest form. */
  private static boolean writeUnusual(double value, int extraDigits, int digits, ValueBuffer out) {
    if (Double.isNaN(value)) {
      out.putAscii("NaN");
      return true;
    }
    if (Double.doubleToRawLongBits(value) < 0) {
      out.put('-');
    }
    if (value == 0 || Double.isInfinite(value)) {
      out.putAscii(value == 0 ? "0" : "Infinity");
      return true;
    }
    if (extraDigits > 0) {
      return false;
    }
    int precision = Math.max(1, digits + extraDigits);
    BigDecimal rounded =
        new BigDecimal(Math.abs(value)).round(new MathContext(precision, RoundingMode.HALF_EVEN));
    writeDecimal(rounded.unscaledValue().longValue(), -rounded.scale(), precision, out);
    return true;
  }

  private static void writeShortest(
      long fraction, int biased, int fractionBits, int bias, int fixedDigits, ValueBuffer out) {
    long significand = biased == 0 ? fraction : fraction | 1L << fractionBits;
    int binaryExponent = Math.max(biased, 1) - bias;
    boolean closerBelow = fraction == 0 && biased > 1;
    int k =
        (int) ((binaryExponent * 661_971_961_083L - (closerBelow ? 274_743_187_321L : 0)) >> 41);
    int shift = binaryExponent + log2OfPowerOfTen(-k) + 2;
    // In quarters of 10^k: the value, and the points halfway to its neighbours.
    long middle = scale(k, significand << 2 << shift);
    long low = scale(k, ((significand << 2) - (closerBelow ? 1 : 2)) << shift);
    long high = scale(k, ((significand << 2) + 2) << shift);
    writeDecimal(choose(low, middle, high), k, fixedDigits, out);
  }

  /** The whole number with the fewest digits strictly between the bounds, nearest the middle. */
  private static long choose(long low, long middle, long high) {
    long below = middle >> 2;
    long tens = below / 10 * 10;
    if (low < tens << 2) {
      return tens;
    }
    if ((tens + 10) << 2 < high) {
      return tens + 10;
    }
    boolean belowFits = low < below << 2;
    if (belowFits != (below + 1) << 2 < high) {
      return belowFits ? below : below + 1;
    }
    long pastHalf = middle - (4 * below + 2);
    return pastHalf < 0 || (pastHalf == 0 && below % 2 == 0) ? below : below + 1;
  }

  /** Multiplies by 10^-k, setting the lowest bit if anything was cut off. */
  private static long scale(int k, long value) {
    long upper = INVERSE_POWERS[2 * (k - MIN_EXPONENT)];
    long lower = INVERSE_POWERS[2 * (k - MIN_EXPONENT) + 1];
    long rest = ((upper * value) >>> 1) + Math.multiplyHigh(lower, value);
    long whole = Math.multiplyHigh(upper, value) + (rest >>> 63);
    return (rest & Long.MAX_VALUE) == 0 ? whole : whole | 1;
  }

  /** Writes {@code significand × 10^power} in the manner of C's {@code %g}. */
  private static void writeDecimal(long significand, int power, int fixedDigits, ValueBuffer out) {
    int exponent = power + Digits.digitCount(significand) - 1;
    long digits = significand;
    while (digits % 10000 == 0) {
      digits /= 10000;
    }
    while (digits % 10 == 0) {
      digits /= 10;
    }
    int count = Digits.digitCount(digits);
    if (exponent < -4 || exponent >= fixedDigits) {
      NumericForms.writeText(digits, count - 1, out);
      out.put('e');
      out.put(exponent < 0 ? '-' : '+');
      out.putPadded(Math.abs(exponent), 2);
    } else if (exponent < 0) {
      out.putAscii("0.");
      out.putDigits(digits, count - exponent - 1);
    } else if (count <= exponent) {
      out.putDigits(digits, count);
      out.repeat('0', exponent + 1 - count);
    } else {
      NumericForms.writeText(digits, count - exponent - 1, out);
    }
  }
}
