package px.executor.operator.aggregate;

import java.util.stream.LongStream;
import px.executor.vector.Batch;
import px.executor.vector.Vector;
import px.plan.Kind;

/** {@code count}, and the sum of counts that is its final stage. */
final class Count implements Accumulator {
  private static final long[] ONES = LongStream.generate(() -> 1).limit(Batch.CAPACITY).toArray();

  private final Totals adder = new Totals();
  private final GroupWords counts = new GroupWords(Kind.INT8, 0);
  private final boolean ofCounts;

  Count(boolean ofCounts) {
    this.ofCounts = ofCounts;
  }

  @Override
  public void add(Vector values, int[] groups, int count, int groupCount) {
    if (ofCounts) {
      merge(values, groups, count, groupCount);
      return;
    }
    long[] totals = counts.words(groupCount);
    boolean[] nulls = values.nulls();
    if (nulls != null) {
      for (int i = 0; i < count; i++) {
        totals[groups[i]] += nulls[i] ? 0 : 1;
      }
    } else if (groupCount == 1) {
      totals[0] += count;
    } else if (count <= ONES.length) {
      adder.add(ONES, groups, count, totals, groupCount);
    } else {
      for (int i = 0; i < count; i++) {
        totals[groups[i]]++;
      }
    }
  }

  @Override
  public void merge(Vector results, int[] groups, int count, int groupCount) {
    long[] totals = counts.words(groupCount);
    long[] words = results.words();
    for (int i = 0; i < count; i++) {
      totals[groups[i]] += results.isNull(i) ? 0 : words[i];
    }
  }

  @Override
  public Vector results(int groupCount) {
    return counts.results(groupCount, false);
  }

  @Override
  public long retainedBytes() {
    return counts.retainedBytes();
  }
}
