package px.executor.rows;

import java.util.List;
import px.executor.run.Execution;
import px.executor.run.Sink;
import px.executor.run.Sinks;
import px.executor.vector.Batch;
import px.executor.vector.Selection;
import px.executor.vector.Vector;
import px.plan.Kind;
import px.plan.Plans;

/** Any number of rows that no longer change. As a batch it serves to be gathered from. */
public record Rows(List<Vector> columns, int size) implements Batch {
  /** The rows of one piece, when several threads share the work of sending them on. */
  private static final int PIECE = 16 * CAPACITY;

  @Override
  public int width() {
    return columns.size();
  }

  @Override
  public Vector vector(int channel) {
    return columns.get(channel);
  }

  public List<Kind> kinds() {
    return columns.stream().map(Vector::kind).toList();
  }

  /** Without heaps that its columns only share. */
  public long retainedBytes() {
    return columns.stream().mapToLong(Vector::retainedBytes).sum();
  }

  public Rows with(List<Vector> more) {
    return new Rows(Plans.concat(columns, more), size);
  }

  /** The given rows in the given order, sharing heaps with these. */
  public Rows pick(int[] rows, int count) {
    return new Rows(columns.stream().map(column -> pick(column, rows, count)).toList(), count);
  }

  public static Vector pick(Vector column, int[] rows, int count) {
    var picked = new Vector(column.kind(), count);
    picked.gather(column, rows, count);
    return picked;
  }

  /** The rows from {@code from} up to {@code to}, sharing heaps with these. */
  public Rows slice(int from, int to) {
    return new Rows(
        columns.stream().map(column -> slice(column, from, to - from)).toList(), to - from);
  }

  public static Vector slice(Vector column, int from, int count) {
    var slice = new Vector(column.kind(), count);
    slice.slice(column, from, count);
    return slice;
  }

  /** Sends all rows in order, and tells whether the sink wants more. */
  public boolean sendTo(Sink sink) {
    return send(0, size, sink);
  }

  /** Sends rows {@code order[from]} to {@code order[to - 1]}. */
  public boolean sendTo(int[] order, int from, int to, Sink sink) {
    var selection = new Selection(kinds());
    int[] chosen = new int[Math.min(CAPACITY, to - from)];
    for (int at = from; at < to; at += CAPACITY) {
      int count = Math.min(CAPACITY, to - at);
      System.arraycopy(order, at, chosen, 0, count);
      if (!sink.accept(selection.of(this, chosen, count))) {
        return false;
      }
    }
    return true;
  }

  /** Sends all rows, in no order, from as many segments as pays. */
  public void sendInParallel(Execution execution, Sinks sinks) {
    execution.share(
        Math.ceilDiv(size, PIECE),
        (segment, piece) ->
            send(piece * PIECE, Math.min(size, (piece + 1) * PIECE), sinks.of(segment)));
  }

  private boolean send(int from, int to, Sink sink) {
    if (from == 0 && to == size && size <= CAPACITY) {
      return size == 0 || sink.accept(this);
    }
    return new RowRange(kinds()).send(this, from, to, sink);
  }
}
