package px.executor.operator.join;

import java.util.ArrayList;
import java.util.List;
import px.executor.rows.Channels;
import px.executor.rows.RowBuffer;
import px.executor.rows.Rows;
import px.executor.run.KeyFilter;
import px.executor.vector.Vector;
import px.plan.JoinKind;
import px.plan.Plan;

/** A join's build side, with its rows listed bucket by bucket. All threads probe the one table. */
final class JoinTable {
  /** What it needs for each row, beside the row. */
  private static final int BYTES_PER_ROW = 48;

  /**
   * A filter of more keys than this would miss the processor's cache as often as the table does.
   */
  private static final int MAX_FILTER_KEYS = 1 << 22;

  final Rows rows;
  final List<Vector> keys;
  final Fingerprints fingerprints;
  final Buckets buckets;

  /** Bucket {@code b} holds {@code members[starts[b]]} to {@code members[starts[b + 1] - 1]}. */
  final int[] starts;

  final int[] members;

  /** Every bucket has one row, so {@code members} is indexed by bucket and there are no starts. */
  final boolean unique;

  /** Which rows have met a match, if the join cares. Threads only ever set flags. */
  final boolean[] matched;

  private final List<Plan.JoinKey> joinKeys;

  JoinTable(Plan.Join plan, Rows rows) {
    this.rows = rows;
    this.joinKeys = plan.keys();
    this.keys = Channels.vectors(rows, HashJoin.rightKeys(plan));
    this.fingerprints = new Fingerprints(joinKeys, keys);
    boolean tracksMatches = plan.kind().keepsUnmatchedRight() || plan.kind() == JoinKind.RIGHT_SEMI;
    this.matched = new boolean[tracksMatches ? rows.size() : 0];

    long[] prints = new long[rows.size()];
    fingerprints.compute(keys, prints.length, prints);
    this.buckets = Buckets.of(prints, fingerprints.limit());
    int[] listed = new int[prints.length];
    int[] bucketOf = new int[prints.length];
    int count = buckets.find(prints, prints.length, listed, bucketOf);

    this.unique = count == buckets.count();
    this.members = new int[count];
    this.starts = new int[unique ? 0 : buckets.count() + 1];
    if (unique) {
      for (int i = 0; i < count; i++) {
        members[bucketOf[i]] = listed[i];
      }
    } else {
      listByBucket(listed, bucketOf, count);
    }
  }

  static long bytesNeeded(RowBuffer rows) {
    return rows.retainedBytes() + (long) BYTES_PER_ROW * rows.size();
  }

  private void listByBucket(int[] listed, int[] bucketOf, int count) {
    for (int i = 0; i < count; i++) {
      starts[bucketOf[i]]++;
    }
    for (int bucket = 1; bucket < starts.length; bucket++) {
      starts[bucket] += starts[bucket - 1];
    }
    for (int i = count - 1; i >= 0; i--) {
      members[--starts[bucketOf[i]]] = listed[i];
    }
  }

  /** What the probe side's key columns must hold for a row to match. */
  List<KeyFilter> keyFilters() {
    List<KeyFilter> filters = new ArrayList<>();
    for (int i = 0; i < keys.size() && rows.size() <= MAX_FILTER_KEYS; i++) {
      Plan.JoinKey key = joinKeys.get(i);
      if (keys.get(i).kind().isPlainWord() && !key.nullsEqual()) {
        filters.add(KeyFilter.of(key.left(), keys.get(i), rows.size()));
      }
    }
    return filters;
  }
}
