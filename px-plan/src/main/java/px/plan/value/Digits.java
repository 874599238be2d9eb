package px.plan.value;

/** Arithmetic on decimal numbers held as a {@code long} and a scale. */
public final class Digits {
  /** The largest power of ten that fits a {@code long}. */
  public static final int MAX_POWER = 18;

  private static final long[] POWERS = new long[MAX_POWER + 1];

  static {
    POWERS[0] = 1;
    for (int i = 1; i <= MAX_POWER; i++) {
      POWERS[i] = POWERS[i - 1] * 10;
    }
  }

  private Digits() {}

  public static long powerOfTen(int exponent) {
    return POWERS[exponent];
  }

  /** Of a value that is not negative; zero has one digit. */
  public static int digitCount(long value) {
    int guess = ((64 - Long.numberOfLeadingZeros(value | 1)) * 1233) >>> 12;
    return guess + (int) ((POWERS[guess] - 1 - (value | 1)) >>> 63);
  }

  /** Divides by a positive number, rounding ties away from zero. */
  public static long divideRounding(long value, long divisor) {
    long quotient = value / divisor;
    long remainder = Math.abs(value - quotient * divisor);
    return remainder >= divisor - remainder ? quotient + Long.signum(value) : quotient;
  }

  /**
   * The scale of the quotient of two values, neither of them {@link Long#MIN_VALUE}.
   *
   * @param shown the larger of their display scales
   */
  public static int quotientScale(long x, int xScale, long y, int yScale, int shown) {
    return quotientScale(lead(Math.abs(x), xScale), lead(Math.abs(y), yScale), shown);
  }

  /** PostgreSQL aims at 16 significant digits, judging by the operands' leading groups. */
  static int quotientScale(long dividendLead, long divisorLead, int operandScale) {
    int weight = (int) ((dividendLead >> 16) - (divisorLead >> 16));
    if ((short) dividendLead <= (short) divisorLead) {
      weight--;
    }
    return Math.min(Math.max(16 - 4 * weight, operandScale), 1000);
  }

  /** The weight of the first group of four digits, shifted by 16 bits, and that group. */
  private static long lead(long magnitude, int scale) {
    if (magnitude == 0) {
      return 0;
    }
    int weight = Math.floorDiv(digitCount(magnitude) - scale - 1, 4);
    int shift = scale + 4 * weight;
    return (long) weight << 16
        | (shift >= 0 ? magnitude / POWERS[shift] : magnitude * POWERS[-shift]);
  }
}
