package px.executor.kernel;

import px.executor.vector.Bounds;
import px.executor.vector.Decimals;
import px.executor.vector.Vector;
import px.plan.Kind;
import px.plan.value.Digits;

/**
 * Adds, subtracts or multiplies integers, dates and compact numerics in loops without checks, once
 * the operands' bounds have shown that nothing can overflow. Otherwise it hands over to an exact
 * kernel.
 */
final class Arithmetic implements Kernel {
  enum Operator {
    ADD,
    SUBTRACT,
    MULTIPLY
  }

  private final Operator operator;
  private final Bounds limits;
  private final Kernel exact;

  Arithmetic(Operator operator, Kind result, Kernel exact) {
    this.operator = operator;
    this.limits = result == Kind.DATE ? Bounds.FINITE_DATES : Bounds.of(result);
    this.exact = exact;
  }

  @Override
  public boolean applyIfSafe(Vector[] arguments, int count, Vector out) {
    Vector a = arguments[0];
    Vector b = arguments[1];
    if (a.isCoded() || b.isCoded()) {
      return false;
    }
    return apply(a, Bounds.of(a), b, Bounds.of(b), count, out)
        || apply(a, tighten(a, count), b, tighten(b, count), count, out);
  }

  private static Bounds tighten(Vector vector, int count) {
    return vector.min() == vector.max() ? Bounds.of(vector) : Bounds.measure(vector, count);
  }

  @Override
  public void apply(Vector[] arguments, int count, Vector out) {
    exact.apply(arguments, count, out);
  }

  private boolean apply(Vector a, Bounds x, Vector b, Bounds y, int count, Vector out) {
    if (mayBeInfinite(a, x) || mayBeInfinite(b, y)) {
      return false;
    }
    boolean done =
        operator == Operator.MULTIPLY
            ? multiply(a, x, b, y, count, out)
            : add(a, x, b, y, count, out);
    if (done && (a.displayScales() != null || b.displayScales() != null)) {
      byte[] shown = out.writableDisplayScales();
      for (int row = 0; row < count; row++) {
        shown[row] = (byte) resultScale(a.displayScale(row), b.displayScale(row));
      }
    }
    return done;
  }

  private static boolean mayBeInfinite(Vector vector, Bounds bounds) {
    return vector.kind() == Kind.DATE && !bounds.isWithin(Bounds.FINITE_DATES);
  }

  private int resultScale(int left, int right) {
    return operator == Operator.MULTIPLY ? left + right : Math.max(left, right);
  }

  private boolean multiply(Vector a, Bounds x, Vector b, Bounds y, int count, Vector out) {
    int scale = resultScale(a.scale(), b.scale());
    Bounds result = x.times(y);
    if (scale > Decimals.MAX_SCALE || !result.isWithin(limits)) {
      return false;
    }
    products(a.words(), b.words(), out.reset(), count);
    out.setScale(scale);
    result.setOn(out);
    return true;
  }

  private boolean add(Vector a, Bounds x, Vector b, Bounds y, int count, Vector out) {
    int scale = resultScale(a.scale(), b.scale());
    long f = Digits.powerOfTen(scale - a.scale());
    long g = Digits.powerOfTen(scale - b.scale()) * (operator == Operator.ADD ? 1 : -1);
    Bounds result = x.times(f).plus(y.times(g));
    if (!result.isWithin(limits)) {
      return false;
    }
    long[] to = out.reset();
    if (x.isConstant()) {
      linear(b.words(), g, x.min() * f, to, count);
    } else if (y.isConstant()) {
      linear(a.words(), f, y.min() * g, to, count);
    } else if (a.scale() == b.scale()) {
      sums(a.words(), b.words(), g >> 63, to, count);
    } else {
      weightedSums(a.words(), f, b.words(), g, to, count);
    }
    out.setScale(scale);
    result.setOn(out);
    return true;
  }

  private static void products(long[] x, long[] y, long[] to, int count) {
    for (int i = 0; i < count; i++) {
      to[i] = x[i] * y[i];
    }
  }

  /** Subtracts if {@code negate} is all ones. */
  private static void sums(long[] x, long[] y, long negate, long[] to, int count) {
    for (int i = 0; i < count; i++) {
      to[i] = x[i] + ((y[i] ^ negate) - negate);
    }
  }

  private static void weightedSums(long[] x, long f, long[] y, long g, long[] to, int count) {
    for (int i = 0; i < count; i++) {
      to[i] = x[i] * f + y[i] * g;
    }
  }

  /** {@code x * factor + addend}. Few processors multiply vectors of longs, so ±1 goes without. */
  static void linear(long[] x, long factor, long addend, long[] to, int count) {
    if (Math.abs(factor) == 1) {
      long negate = factor >> 63;
      long offset = addend - negate;
      for (int i = 0; i < count; i++) {
        to[i] = (x[i] ^ negate) + offset;
      }
    } else {
      for (int i = 0; i < count; i++) {
        to[i] = x[i] * factor + addend;
      }
    }
  }
}
