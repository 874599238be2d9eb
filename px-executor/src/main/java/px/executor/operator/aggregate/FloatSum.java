package px.executor.operator.aggregate;

import px.executor.vector.Vector;
import px.plan.Kind;
import px.plan.value.Errors;

/** Sums floats, rounding each step to the result's width as PostgreSQL does. */
final class FloatSum implements Accumulator {
  private final GroupWords sums;
  private final boolean single;

  FloatSum(Kind kind) {
    // Minus zero is the one value that adding to anything leaves it as it was.
    this.sums = new GroupWords(kind, Double.doubleToRawLongBits(-0.0));
    this.single = kind == Kind.FLOAT4;
  }

  @Override
  public void add(Vector values, int[] groups, int count, int groupCount) {
    long[] totals = sums.words(groupCount);
    for (int i = 0; i < count; i++) {
      if (!values.isNull(i)) {
        double total = Double.longBitsToDouble(totals[groups[i]]);
        double sum = plus(total, values.asDouble(i), single);
        totals[groups[i]] = Double.doubleToRawLongBits(sum);
      }
    }
    sums.see(values, groups, count);
  }

  static double plus(double total, double value, boolean single) {
    double sum = single ? (float) (total + value) : total + value;
    if (Double.isInfinite(sum) && !Double.isInfinite(total) && !Double.isInfinite(value)) {
      throw Errors.floatOverflow();
    }
    return sum;
  }

  @Override
  public Vector results(int groupCount) {
    return sums.results(groupCount, true);
  }

  @Override
  public long retainedBytes() {
    return sums.retainedBytes();
  }
}
