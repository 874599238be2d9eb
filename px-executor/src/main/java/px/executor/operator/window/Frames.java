package px.executor.operator.window;

import com.google.common.math.LongMath;
import java.util.Arrays;
import java.util.function.IntUnaryOperator;
import px.executor.vector.Values;
import px.executor.vector.Vector;
import px.plan.Column;
import px.plan.Kind;
import px.plan.SortKey;
import px.plan.WindowCall;
import px.plan.value.Calendar;

/** Each row's frame, as three ranges of rows in order: an exclusion cuts it twice at most. */
final class Frames {
  /** A start and an end for each range. */
  static final int EDGES = 6;

  private final WindowCall.Frame frame;
  private final SortedPartitions sorted;
  private final IntUnaryOperator starts;
  private final IntUnaryOperator ends;

  Frames(WindowCall.Frame frame, SortedPartitions sorted) {
    this.frame = frame;
    this.sorted = sorted;
    this.starts = edge(frame.start(), false);
    this.ends = edge(frame.end(), true);
  }

  void rangesOf(int row, int[] edges) {
    int start = starts.applyAsInt(row);
    int end = Math.max(start, ends.applyAsInt(row));
    Arrays.fill(edges, end);
    edges[0] = start;
    if (frame.exclusion() == WindowCall.Exclusion.NONE) {
      return;
    }
    boolean onlyItself = frame.exclusion() == WindowCall.Exclusion.CURRENT_ROW;
    edges[1] = Math.clamp(onlyItself ? row : sorted.peers.start(row), start, end);
    edges[4] = Math.clamp(onlyItself ? row + 1L : sorted.peers.end(row), start, end);
    if (frame.exclusion() == WindowCall.Exclusion.TIES && row >= start && row < end) {
      edges[2] = row;
      edges[3] = row + 1;
    }
  }

  private IntUnaryOperator edge(WindowCall.Bound bound, boolean isEnd) {
    return switch (bound) {
      case WindowCall.Bound.Unbounded _ ->
          isEnd ? sorted.partitions::end : sorted.partitions::start;
      case WindowCall.Bound.Current _ -> offsetEdge(0, isEnd);
      case WindowCall.Bound.Offset(long distance) -> offsetEdge(distance, isEnd);
      case WindowCall.Bound.Value(Column limit) -> valueEdge(sorted.column(limit), isEnd);
    };
  }

  private IntUnaryOperator offsetEdge(long distance, boolean isEnd) {
    long step = Math.clamp(distance, Integer.MIN_VALUE, Integer.MAX_VALUE) + (isEnd ? 1L : 0L);
    SortedPartitions.Runs partitions = sorted.partitions;
    SortedPartitions.Runs peers = sorted.peers;
    if (frame.unit() == WindowCall.Unit.ROWS) {
      return row -> Math.clamp(row + step, partitions.start(row), partitions.end(row));
    }
    return row ->
        peers.startOfRun(
            Math.clamp(
                peers.of(row) + step,
                peers.of(partitions.start(row)),
                peers.of(partitions.end(row) - 1) + 1));
  }

  /** The first row that is not before the limit, or for an end, that is after it. */
  private IntUnaryOperator valueEdge(Vector limits, boolean isEnd) {
    SortKey key = sorted.plan.order().getFirst();
    Vector column = sorted.column(key.column());
    Vector keys =
        column.kind() == Kind.DATE && limits.kind() != Kind.DATE ? asTimestamps(column) : column;
    return row -> {
      int low = sorted.partitions.start(row);
      int high = sorted.partitions.end(row);
      while (low < high) {
        int middle = (low + high) >>> 1;
        if (Values.compare(key, keys, middle, limits, row) < (isEnd ? 1 : 0)) {
          low = middle + 1;
        } else {
          high = middle;
        }
      }
      return low;
    };
  }

  private Vector asTimestamps(Vector dates) {
    var timestamps = new Vector(Kind.TIMESTAMP, sorted.size());
    // Saturation turns the infinite dates into the infinite timestamps.
    Arrays.setAll(
        timestamps.words(), row -> LongMath.saturatedMultiply(dates.words()[row], Calendar.DAY));
    timestamps.addNulls(dates, sorted.size());
    return timestamps;
  }
}
