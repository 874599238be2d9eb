package px.executor.operator.aggregate;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import px.executor.rows.Rows;
import px.executor.vector.Batch;
import px.executor.vector.Vector;
import px.plan.AggregateCall;
import px.plan.Column;

/**
 * Aggregates many ranges of the same rows, as window frames need.
 *
 * <p>Level 0 holds the rows, and each further level the aggregates of {@link #FANOUT} entries of
 * the one below, so that a range of any length is the sum of a few entries of each level.
 */
public final class RangeAggregates {
  private static final int FANOUT = 4;

  private final AggregateCall call;
  private final Accumulator accumulator;
  private final int groupCount;
  private final List<Level> levels = new ArrayList<>();

  /** Whether the call's results can be put together from those of parts. */
  public static boolean supports(AggregateCall call) {
    return Accumulator.existsFor(call) && !call.distinct();
  }

  public RangeAggregates(AggregateCall call, List<Column> layout, Rows rows, int groupCount) {
    this.call = call;
    this.accumulator = Accumulator.of(call);
    this.groupCount = groupCount;
    Vector values = new Argument(call, layout).of(rows);
    values.ensureCapacity(rows.size());
    levels.add(new Level(values, rows.size(), true));
  }

  /** So many results, the first {@code continued} of them extended by one for earlier rows. */
  public static Vector after(
      AggregateCall call, Vector earlier, int continued, Vector results, int count) {
    int[] groups = IntStream.range(0, count).toArray();
    Accumulator both = Accumulator.of(call);
    both.merge(Rows.pick(earlier, new int[continued], continued), groups, continued, count);
    both.merge(results, groups, count, count);
    return both.results(count);
  }

  /** Adds rows {@code start} to {@code end - 1} to a group. */
  public void add(int group, int start, int end) {
    int from = start;
    int to = end;
    for (int depth = 0; from < to; depth++) {
      Level level = level(depth);
      boolean last = to - from < 2 * FANOUT;
      while (from < to && (last || from % FANOUT != 0)) {
        level.add(group, from++);
      }
      while (from < to && to % FANOUT != 0) {
        level.add(group, --to);
      }
      from /= FANOUT;
      to /= FANOUT;
    }
  }

  public Vector results() {
    levels.forEach(Level::flush);
    return accumulator.results(groupCount);
  }

  private Level level(int depth) {
    if (depth == levels.size()) {
      Level below = levels.getLast();
      int size = Math.ceilDiv(below.size, FANOUT);
      Accumulator parents = Accumulator.of(call);
      below.feed(
          parents,
          below.entries,
          IntStream.range(0, below.size).map(i -> i / FANOUT).toArray(),
          below.size,
          size);
      levels.add(new Level(parents.results(size), size, false));
    }
    return levels.get(depth);
  }

  private final class Level {
    final Vector entries;
    final int size;
    final boolean raw;
    final Vector gathered;
    final int[] pendingGroups = new int[Batch.CAPACITY];
    final int[] pendingEntries = new int[Batch.CAPACITY];
    int pending;

    Level(Vector entries, int size, boolean raw) {
      this.entries = entries;
      this.size = size;
      this.raw = raw;
      this.gathered = new Vector(entries.kind());
    }

    void add(int group, int entry) {
      pendingGroups[pending] = group;
      pendingEntries[pending++] = entry;
      if (pending == Batch.CAPACITY) {
        flush();
      }
    }

    void flush() {
      gathered.gather(entries, pendingEntries, pending);
      feed(accumulator, gathered, pendingGroups, pending, groupCount);
      pending = 0;
    }

    void feed(Accumulator target, Vector values, int[] groups, int count, int targetGroups) {
      if (raw) {
        target.add(values, groups, count, targetGroups);
      } else {
        target.merge(values, groups, count, targetGroups);
      }
    }
  }
}
