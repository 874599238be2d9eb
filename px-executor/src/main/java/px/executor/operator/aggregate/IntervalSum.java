package px.executor.operator.aggregate;

import java.nio.ByteBuffer;
import px.catalog.SqlError;
import px.catalog.SqlState;
import px.executor.vector.Heap;
import px.executor.vector.Vector;
import px.executor.vector.VectorBuilder;
import px.plan.Kind;
import px.plan.value.Interval;

/** Sums intervals, each of their three fields apart. */
final class IntervalSum implements Accumulator {
  private final GroupWords micros = new GroupWords(Kind.INT8, 0);
  private final GroupWords days = new GroupWords(Kind.INT4, 0);
  private final GroupWords months = new GroupWords(Kind.INT4, 0);

  @Override
  public void add(Vector values, int[] groups, int count, int groupCount) {
    long[] microTotals = micros.words(groupCount);
    long[] dayTotals = days.words(groupCount);
    long[] monthTotals = months.words(groupCount);
    Heap heap = values.heap();
    ByteBuffer bytes = ByteBuffer.wrap(heap.bytes());
    try {
      for (int i = 0; i < count; i++) {
        if (!values.isNull(i)) {
          int at = heap.start(values.code(i));
          int group = groups[i];
          // An infinite interval has extreme fields, so adding to it fails and the primary decides.
          microTotals[group] = Math.addExact(microTotals[group], bytes.getLong(at));
          dayTotals[group] = Math.toIntExact(dayTotals[group] + bytes.getInt(at + 8));
          monthTotals[group] = finiteMonths(monthTotals[group], bytes.getInt(at + 12));
        }
      }
    } catch (ArithmeticException e) {
      throw new SqlError(SqlState.DATETIME_FIELD_OVERFLOW, "interval out of range");
    }
    micros.see(values, groups, count);
  }

  private static int finiteMonths(long total, int more) {
    if (more == Integer.MAX_VALUE || more == Integer.MIN_VALUE) {
      throw new ArithmeticException();
    }
    return Math.toIntExact(total + more);
  }

  @Override
  public Vector results(int groupCount) {
    long[] microTotals = micros.words(groupCount);
    long[] dayTotals = days.words(groupCount);
    long[] monthTotals = months.words(groupCount);
    var results = new VectorBuilder(Kind.INTERVAL);
    ByteBuffer bytes = ByteBuffer.allocate(Interval.BYTES);
    for (int group = 0; group < groupCount; group++) {
      if (micros.isSeen(group)) {
        bytes
            .clear()
            .putLong(microTotals[group])
            .putInt((int) dayTotals[group])
            .putInt((int) monthTotals[group]);
        results.appendBytes(bytes.array(), 0, Interval.BYTES);
      } else {
        results.appendNull();
      }
    }
    return results.build();
  }

  @Override
  public long retainedBytes() {
    return 3 * micros.retainedBytes();
  }
}
