package px.executor.kernel;

import java.math.BigDecimal;
import java.math.RoundingMode;
import px.executor.vector.Decimals;
import px.executor.vector.Vector;
import px.executor.vector.VectorBuilder;
import px.plan.Kind;
import px.plan.value.Digits;
import px.plan.value.Numeric;

/**
 * Divides compact numerics by long division, each quotient to the scale that PostgreSQL gives it.
 */
final class Division implements Kernel {
  private static final long TOO_WIDE = -1;

  private final Kernel wide;
  private final VectorBuilder results = new VectorBuilder(Kind.NUMERIC);

  Division(Kernel wide) {
    this.wide = wide;
  }

  @Override
  public void apply(Vector[] arguments, int count, Vector out) {
    Vector a = arguments[0];
    Vector b = arguments[1];
    if (a.isCoded() || b.isCoded()) {
      wide.apply(arguments, count, out);
      return;
    }
    results.clear();
    for (int row = 0; row < count; row++) {
      long x = a.words()[row];
      long y = b.words()[row];
      if (y == 0 || x == Long.MIN_VALUE || y == Long.MIN_VALUE) {
        results.appendNumeric(a.numeric(row).divide(b.numeric(row)));
      } else {
        append(x, a.scale(), y, b.scale(), Math.max(a.displayScale(row), b.displayScale(row)));
      }
    }
    out.slice(results.vector(), 0, count);
  }

  private void append(long x, int xScale, long y, int yScale, int shown) {
    int scale = Digits.quotientScale(x, xScale, y, yScale, shown);
    int shift = scale - xScale + yScale;
    long quotient =
        shift < 0 || scale > Decimals.MAX_SCALE
            ? TOO_WIDE
            : divide(Math.abs(x), shift, Math.abs(y));
    if (quotient == TOO_WIDE) {
      BigDecimal divisor = BigDecimal.valueOf(y, yScale);
      results.appendNumeric(
          Numeric.of(BigDecimal.valueOf(x, xScale).divide(divisor, scale, RoundingMode.HALF_UP)));
    } else {
      results.appendDecimal((x ^ y) < 0 ? -quotient : quotient, scale, scale);
    }
  }

  /** {@code dividend * 10^shift / divisor}, rounded. */
  private static long divide(long dividend, int shift, long divisor) {
    long quotient = dividend / divisor;
    long remainder = dividend - quotient * divisor;
    int stride = Digits.MAX_POWER - Digits.digitCount(divisor);
    if (stride <= 0
        || (quotient == 0 ? 0 : Digits.digitCount(quotient)) + shift > Digits.MAX_POWER) {
      return TOO_WIDE;
    }
    for (int left = shift; left > 0; left -= stride) {
      long power = Digits.powerOfTen(Math.min(left, stride));
      long digits = remainder * power / divisor;
      quotient = quotient * power + digits;
      remainder = remainder * power - digits * divisor;
    }
    return 2 * remainder >= divisor ? quotient + 1 : quotient;
  }
}
