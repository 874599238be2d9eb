package px.executor.operator.join;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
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

  /** So many rows no longer fit the processor's cache, where their order would not matter. */
  private static final int LEAST_ROWS_TO_CLUSTER = 1 << 15;

  private static final int LEAST_BUCKET_TO_CLUSTER = 4;

  final Rows rows;
  final List<Vector> keys;
  final Fingerprints fingerprints;
  final Buckets buckets;

  /** Bucket {@code b} holds the members from {@code starts[b]} up to {@code starts[b + 1]}. */
  final int[] starts;

  /** The row of each member; null if the rows themselves lie bucket by bucket. */
  private final int @Nullable [] members;

  /** Every bucket has one row, so members are numbered as buckets and there are no starts. */
  final boolean unique;

  /** Which rows have met a match, if the join cares. Threads only ever set flags. */
  final boolean[] matched;

  private final List<Plan.JoinKey> joinKeys;

  /** Takes over the rows. */
  JoinTable(Plan.Join plan, Rows built) {
    this.joinKeys = plan.keys();
    List<Vector> builtKeys = Channels.vectors(built, HashJoin.rightKeys(plan));
    this.fingerprints = new Fingerprints(joinKeys, builtKeys);
    boolean tracksMatches = plan.kind().keepsUnmatchedRight() || plan.kind() == JoinKind.RIGHT_SEMI;
    this.matched = new boolean[tracksMatches ? built.size() : 0];

    long[] prints = new long[built.size()];
    fingerprints.compute(builtKeys, prints.length, prints);
    this.buckets = Buckets.of(prints, fingerprints.limit());
    int[] listed = new int[prints.length];
    int[] bucketOf = new int[prints.length];
    int count = buckets.find(prints, prints.length, listed, bucketOf);
    this.unique = count == buckets.count();
    this.starts = new int[unique ? 0 : buckets.count() + 1];
    int[] order = listByBucket(listed, bucketOf, count);
    // Each probe then reads its partners from one place, instead of missing the cache for each.
    boolean clusters =
        plan.kind().outputsLeft()
            && plan.kind().outputsRight()
            && count
                >= Math.max(LEAST_ROWS_TO_CLUSTER, (long) LEAST_BUCKET_TO_CLUSTER * buckets.count())
            && (count == built.size() || !tracksMatches);
    this.members = clusters ? null : order;
    this.rows = clusters ? reordered(built, order) : built;
    this.keys = Channels.vectors(rows, HashJoin.rightKeys(plan));
  }

  /** In place, a column at a time, so that it needs little memory beside the rows. */
  private static Rows reordered(Rows rows, int[] order) {
    for (Vector column : rows.columns()) {
      column.slice(Rows.pick(column, order, order.length), 0, order.length);
    }
    return new Rows(rows.columns(), order.length);
  }

  static long bytesNeeded(RowBuffer rows) {
    return rows.retainedBytes() + (long) BYTES_PER_ROW * rows.size();
  }

  private int[] listByBucket(int[] listed, int[] bucketOf, int count) {
    int[] order = new int[count];
    if (unique) {
      for (int i = 0; i < count; i++) {
        order[bucketOf[i]] = listed[i];
      }
      return order;
    }
    for (int i = 0; i < count; i++) {
      starts[bucketOf[i]]++;
    }
    for (int bucket = 1; bucket < starts.length; bucket++) {
      starts[bucket] += starts[bucket - 1];
    }
    for (int i = count - 1; i >= 0; i--) {
      order[--starts[bucketOf[i]]] = listed[i];
    }
    return order;
  }

  /** Replaces the numbers of members by their rows. */
  void findRows(int[] numbers, int count) {
    int[] order = members;
    for (int i = 0; order != null && i < count; i++) {
      numbers[i] = order[numbers[i]];
    }
  }

  int rowOf(int member) {
    return members == null ? member : members[member];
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
