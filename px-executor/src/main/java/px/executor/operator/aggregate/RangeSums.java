package px.executor.operator.aggregate;

import java.util.List;
import px.executor.rows.Rows;
import px.executor.vector.Vector;
import px.plan.AggregateCall;
import px.plan.Column;
import px.plan.Kind;

/**
 * Sums many ranges of the same floats, as window frames need. The order of additions shows in the
 * last digits, so each range is added from its start, as in PostgreSQL; one that only extends the
 * range before it goes on from there.
 */
public final class RangeSums {
  private final Vector values;
  private final Vector sums;
  private final boolean single;
  private int group = -1;
  private Total total = new Total(0);
  private Total leading = new Total(0);

  /** The sum of the rows from {@code start} to {@code end - 1}, but for those excluded. */
  private record Total(int start, int end, double sum, boolean hasValues) {
    Total(int start) {
      this(start, start, -0.0, false);
    }
  }

  public static boolean supports(AggregateCall call) {
    return call.function() == AggregateCall.Function.SUM && call.output().type().kind().isFloat();
  }

  public RangeSums(AggregateCall call, List<Column> layout, Rows rows, int groupCount) {
    Kind kind = call.output().type().kind();
    this.values = new Argument(call, layout).of(rows);
    this.sums = new Vector(kind, groupCount);
    this.single = kind == Kind.FLOAT4;
  }

  /** Adds rows {@code start} to {@code end - 1} to a group, whose ranges come together in order. */
  public void add(int target, int start, int end) {
    if (target == group) {
      total = extend(total, start, end);
    } else {
      Total known = leading.start == start && leading.end <= end ? leading : new Total(start);
      leading = extend(known, known.end, end);
      total = leading;
      group = target;
    }
    sums.words()[target] = Double.doubleToRawLongBits(total.sum);
    sums.writableNulls()[target] = !total.hasValues;
  }

  public Vector results() {
    return sums;
  }

  private Total extend(Total known, int start, int end) {
    double sum = known.sum;
    boolean hasValues = known.hasValues;
    for (int row = start; row < end; row++) {
      if (!values.isNull(row)) {
        sum = FloatSum.plus(sum, values.asDouble(row), single);
        hasValues = true;
      }
    }
    return new Total(known.start, end, sum, hasValues);
  }
}
