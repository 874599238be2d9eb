package px.executor.operator.join;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import px.executor.expression.Condition;
import px.executor.hash.KeyEquality;
import px.executor.rows.Channels;
import px.executor.rows.SideBySide;
import px.executor.run.Execution;
import px.executor.run.Sink;
import px.executor.vector.Batch;
import px.executor.vector.Selection;
import px.plan.Column;
import px.plan.Plan;

/** Finds, for one thread, the pairs of a probe row and a build row that satisfy a join. */
final class Matcher {
  private final JoinTable table;
  private final int[] keyChannels;
  private final @Nullable Condition condition;
  private final Execution execution;
  private final boolean firstMatchSuffices;
  private final boolean onlyMarksBuildRows;
  private final Selection left;
  private final Selection right;
  private final long[] prints = new long[Batch.CAPACITY];
  private final int[] hitRows = new int[Batch.CAPACITY];
  private final int[] hitBuckets = new int[Batch.CAPACITY];
  private final int[] firsts = new int[Batch.CAPACITY];
  private final int[] ends = new int[Batch.CAPACITY];
  private final int[] kept = new int[Batch.CAPACITY];
  private final boolean[] different = new boolean[Batch.CAPACITY];
  private final int[] leftRows = new int[Batch.CAPACITY];
  private final int[] rightRows = new int[Batch.CAPACITY];

  /** Which rows of the last batch have a match; kept only for joins that ask. */
  final boolean[] matched = new boolean[Batch.CAPACITY];

  private final boolean tracksProbeRows;
  private final @Nullable Sink pairs;

  /** With a sink, it is sent every pair. */
  Matcher(
      Plan.Join plan,
      JoinTable table,
      @Nullable Condition condition,
      @Nullable Sink pairs,
      Execution execution) {
    this.table = table;
    this.pairs = pairs;
    this.execution = execution;
    this.keyChannels = HashJoin.leftKeys(plan);
    this.firstMatchSuffices = !plan.kind().outputsRight();
    this.onlyMarksBuildRows = !plan.kind().outputsLeft();
    this.tracksProbeRows = firstMatchSuffices || plan.kind().keepsUnmatchedLeft();
    this.left = new Selection(Column.kinds(plan.left().outputs()));
    this.right = new Selection(Column.kinds(plan.right().outputs()));
    this.condition = condition;
  }

  /** Tells whether the sink wants more. */
  boolean match(Batch batch) {
    if (tracksProbeRows) {
      Arrays.fill(matched, 0, batch.size(), false);
    }
    table.fingerprints.compute(Channels.vectors(batch, keyChannels), batch.size(), prints);
    int hits = table.buckets.find(prints, batch.size(), hitRows, hitBuckets);
    if (firstMatchSuffices && everyPairMatches()) {
      for (int i = 0; i < hits; i++) {
        matched[hitRows[i]] = true;
      }
      return true;
    }
    if (!table.unique) {
      return pairWithBuckets(batch, hits);
    }
    System.arraycopy(hitBuckets, 0, rightRows, 0, hits);
    return settle(batch, hitRows, hits);
  }

  private boolean everyPairMatches() {
    return condition == null && table.fingerprints.areExact();
  }

  private boolean pairWithBuckets(Batch batch, int hits) {
    boolean marksWholeBuckets = onlyMarksBuildRows && everyPairMatches();
    // A loop of its own, so that the processor waits for many buckets' memory at once.
    for (int i = 0; i < hits; i++) {
      firsts[i] = table.starts[hitBuckets[i]];
      ends[i] = table.starts[hitBuckets[i] + 1];
    }
    int count = 0;
    for (int i = 0; i < hits; i++) {
      int row = hitRows[i];
      int at = firsts[i];
      int end = marksWholeBuckets && table.matched[table.rowOf(at)] ? at : ends[i];
      for (; at < end; at++) {
        leftRows[count] = row;
        rightRows[count++] = at;
        if (count == Batch.CAPACITY) {
          execution.checkFailure();
          if (!settle(batch, leftRows, count)) {
            return false;
          }
          count = 0;
          at = firstMatchSuffices && matched[row] ? end : at;
        }
      }
    }
    return settle(batch, leftRows, count);
  }

  /** Of the pairs of a probe row and a member, records and sends those that match. */
  private boolean settle(Batch batch, int[] probeRows, int candidates) {
    table.findRows(rightRows, candidates);
    int count =
        table.fingerprints.areExact() ? candidates : keepEqualKeys(batch, probeRows, candidates);
    if (condition != null && count > 0) {
      count = keep(probeRows, condition.select(paired(batch, probeRows, count), kept));
    }
    for (int i = 0; tracksProbeRows && i < count; i++) {
      matched[probeRows[i]] = true;
    }
    boolean[] buildMatched = table.matched;
    for (int i = 0; buildMatched.length > 0 && i < count; i++) {
      // Writing a flag that is already set would take its cache line from the other threads.
      if (!buildMatched[rightRows[i]]) {
        buildMatched[rightRows[i]] = true;
      }
    }
    return pairs == null || count == 0 || pairs.accept(paired(batch, probeRows, count));
  }

  private Batch paired(Batch batch, int[] probeRows, int count) {
    boolean everyRowOnce = table.unique && count == batch.size();
    return new SideBySide(
        everyRowOnce ? batch : left.of(batch, probeRows, count),
        right.of(table.rows, rightRows, count));
  }

  private int keepEqualKeys(Batch batch, int[] probeRows, int count) {
    boolean any = false;
    for (int i = 0; i < keyChannels.length; i++) {
      any |=
          KeyEquality.markDifferent(
              batch.vector(keyChannels[i]),
              probeRows,
              table.keys.get(i),
              rightRows,
              count,
              different);
    }
    if (!any) {
      return count;
    }
    int equal = 0;
    for (int i = 0; i < count; i++) {
      kept[equal] = i;
      equal += different[i] ? 0 : 1;
      different[i] = false;
    }
    return keep(probeRows, equal);
  }

  private int keep(int[] probeRows, int count) {
    for (int i = 0; i < count; i++) {
      probeRows[i] = probeRows[kept[i]];
      rightRows[i] = rightRows[kept[i]];
    }
    return count;
  }
}
