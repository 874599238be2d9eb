package px.executor.kernel;

import java.math.BigDecimal;
import java.math.RoundingMode;
import px.executor.vector.Int128;
import px.executor.vector.Vector;
import px.executor.vector.VectorBuilder;
import px.plan.Kind;
import px.plan.value.Digits;
import px.plan.value.Numeric;

/**
 * Divides compact numerics by long division, each quotient to the scale that PostgreSQL gives it.
 */
final class Division implements Kernel {
  private final Kernel wide;
  private final Int128 quotient = new Int128();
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
    if (shift >= 0 && tryDivide(Math.abs(x), shift, Math.abs(y))) {
      if ((x ^ y) < 0) {
        quotient.negate();
      }
      results.appendDecimal(quotient, scale);
    } else {
      BigDecimal divisor = BigDecimal.valueOf(y, yScale);
      results.appendNumeric(
          Numeric.of(BigDecimal.valueOf(x, xScale).divide(divisor, scale, RoundingMode.HALF_UP)));
    }
  }

  /** Sets the quotient to {@code dividend * 10^shift / divisor}, rounded, if that fits. */
  private boolean tryDivide(long dividend, int shift, long divisor) {
    int stride = Digits.MAX_POWER - Digits.digitCount(divisor);
    quotient.set(0, dividend / divisor);
    long remainder = dividend - quotient.low() * divisor;
    for (int left = shift; left > 0; left -= stride) {
      int digits = Math.min(left, stride);
      if (stride <= 0 || !quotient.tryShift(digits)) {
        return false;
      }
      long scaled = remainder * Digits.powerOfTen(digits);
      long more = scaled / divisor;
      quotient.add(0, more);
      remainder = scaled - more * divisor;
    }
    quotient.add(0, remainder >= divisor - remainder ? 1 : 0);
    return true;
  }
}
