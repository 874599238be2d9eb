package px.executor.operator.sort;

import java.util.List;
import java.util.stream.IntStream;
import px.executor.replica.Inputs;
import px.executor.rows.RowBuffer;
import px.executor.rows.Rows;
import px.executor.run.Replica;
import px.executor.vector.Heap;
import px.executor.vector.RadixSort;
import px.executor.vector.Vector;
import px.plan.SortKey;

/**
 * Sorts rows in memory, stably, one key at a time. A later key is looked at only for the rows that
 * still tie, so a collated tie-breaker seldom needs PostgreSQL.
 */
public final class Sorter {
  /** What it needs for each row, beside the row. */
  public static final int BYTES_PER_ROW = 48;

  private final int[] order;
  private final int[] sharedKeys;
  private final long[] words;
  private final RadixSort radix;
  private final long limit;

  /**
   * The outcome.
   *
   * @param order the rows' numbers
   * @param sharedKeys for each position, how many leading keys equal those of the one before it
   */
  @SuppressWarnings("ArrayRecordComponent")
  public record Sorted(int[] order, int[] sharedKeys) {}

  private Sorter(int count, long limit) {
    this.order = IntStream.range(0, count).toArray();
    this.sharedKeys = new int[count];
    this.words = new long[count];
    this.radix = new RadixSort(words, order);
    this.limit = limit;
  }

  /** What the rows in a buffer take while they are sorted by the keys in those channels. */
  public static long bytesToSort(RowBuffer rows, List<SortKey> keys, int[] channels) {
    long bytes = rows.retainedBytes() + (long) BYTES_PER_ROW * rows.size();
    for (int i = 0; i < channels.length; i++) {
      Vector values = rows.vector(channels[i]);
      if (!keys.get(i).column().type().ordersNatively() && values.isCoded()) {
        Heap heap = values.heap();
        bytes += Inputs.bytesToSend(heap.size(), heap.start(heap.size()));
      }
    }
    return bytes;
  }

  /** Only the first {@code limit} positions are sure to be in order. */
  public static Sorted sort(
      List<SortKey> keys, List<Vector> columns, int count, long limit, Replica replica) {
    var sorter = new Sorter(count, limit);
    for (int level = 0; level < keys.size(); level++) {
      sorter.breakTies(level, keys.get(level), columns.get(level), replica);
    }
    return new Sorted(sorter.order, sorter.sharedKeys);
  }

  private void breakTies(int level, SortKey key, Vector column, Replica replica) {
    int[] tied = new int[order.length];
    int count = 0;
    for (int from = 0, to; from < order.length && from < limit; from = to) {
      to = endOfTie(from, level);
      if (to - from > 1) {
        System.arraycopy(order, from, tied, count, to - from);
        count += to - from;
      }
    }
    if (count == 0) {
      return;
    }
    Vector values = Rows.pick(column, tied, count);
    long[] valueWords = OrderWords.of(key.column().type(), values, count, replica);
    int next = 0;
    for (int from = 0, to; from < order.length && from < limit; from = to) {
      to = endOfTie(from, level);
      if (to - from > 1) {
        sortTie(from, to, key, new Tied(tied, values, valueWords), next);
        next += to - from;
      }
    }
  }

  /** The rows of all ties, one tie after another, with their values and those values' words. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Tied(int[] rows, Vector values, long[] words) {}

  private int endOfTie(int from, int level) {
    int to = from + 1;
    while (to < order.length && sharedKeys[to] == level) {
      to++;
    }
    return to;
  }

  private void sortTie(int from, int to, SortKey key, Tied tied, int first) {
    int end = first + to - from;
    int nulls = 0;
    for (int i = first; tied.values.nulls() != null && i < end; i++) {
      nulls += tied.values.isNull(i) ? 1 : 0;
    }
    int valuesFrom = key.nullsFirst() ? from + nulls : from;
    int nullsFrom = key.nullsFirst() ? from : to - nulls;
    long flip = key.descending() ? -1 : 0;
    int valueAt = valuesFrom;
    int nullAt = nullsFrom;
    for (int i = first; i < end; i++) {
      if (tied.values.isNull(i)) {
        order[nullAt++] = tied.rows[i];
      } else {
        words[valueAt] = tied.words[i] ^ flip;
        order[valueAt++] = tied.rows[i];
      }
    }
    radix.sort(valuesFrom, valueAt);
    for (int at = valuesFrom + 1; at < valueAt; at++) {
      sharedKeys[at] += words[at] == words[at - 1] ? 1 : 0;
    }
    for (int at = nullsFrom + 1; at < nullAt; at++) {
      sharedKeys[at]++;
    }
  }
}
