package px.executor.rows;

import java.util.List;
import px.executor.run.Sink;
import px.executor.vector.Batch;
import px.executor.vector.Vector;
import px.executor.vector.VectorBuilder;
import px.plan.Kind;

/** Collects copies of rows. */
public final class RowBuffer {
  private final List<Kind> kinds;
  private List<VectorBuilder> columns;
  private int size;

  public RowBuffer(List<Kind> kinds) {
    this(kinds, 0);
  }

  /** With room for so many rows. */
  public RowBuffer(List<Kind> kinds, int expected) {
    this.kinds = kinds;
    this.columns = kinds.stream().map(VectorBuilder::new).toList();
    columns.forEach(column -> column.vector().ensureCapacity(expected));
  }

  public int size() {
    return size;
  }

  public void append(Batch batch) {
    for (int channel = 0; channel < columns.size(); channel++) {
      columns.get(channel).append(batch.vector(channel), batch.size());
    }
    size = Math.addExact(size, batch.size());
  }

  /** A sink that appends all that it gets. */
  public Sink appending() {
    return batch -> {
      append(batch);
      return true;
    };
  }

  /** One row, sharing nothing with the others. */
  public static Rows copyOf(Rows rows, int row) {
    var copy = new RowBuffer(rows.kinds());
    copy.appendRow(rows, row);
    return copy.take();
  }

  /** A column's values so far. */
  public Vector vector(int channel) {
    return columns.get(channel).vector();
  }

  public void appendRow(Batch batch, int row) {
    for (int channel = 0; channel < columns.size(); channel++) {
      columns.get(channel).appendRow(batch.vector(channel), row);
    }
    size++;
  }

  public long retainedBytes() {
    long bytes = 0;
    for (VectorBuilder column : columns) {
      bytes += column.retainedBytes();
    }
    return bytes;
  }

  /** Hands over a copy of the rows in that order, and is empty again, with the room that it had. */
  Rows takeInOrder(int[] order) {
    var copy = new RowBuffer(kinds, size);
    Rows rows = built();
    for (Vector column : rows.columns()) {
      if (column.isCoded() && column.heap().size() < size) {
        column.heap().asDictionary(); // Or a long string that rows share would be copied for each.
      }
    }
    rows.sendTo(order, 0, size, copy.appending());
    columns.forEach(VectorBuilder::clear);
    size = 0;
    return copy.built();
  }

  private Rows built() {
    return new Rows(columns.stream().map(VectorBuilder::build).toList(), size);
  }

  /** Hands over the rows, and is empty again. */
  public Rows take() {
    Rows rows = built();
    columns = kinds.stream().map(VectorBuilder::new).toList();
    size = 0;
    return rows;
  }
}
