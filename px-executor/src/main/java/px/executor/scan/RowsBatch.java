package px.executor.scan;

import java.util.List;
import px.executor.cache.StoredColumn;
import px.executor.vector.LazyBatch;
import px.executor.vector.Vector;
import px.plan.Column;

/**
 * Some rows of stored columns. A column is decoded when it is asked for, and only for the rows
 * asked.
 */
final class RowsBatch extends LazyBatch {
  private final int[] fieldOfChannel;
  private StoredColumn[] columns = new StoredColumn[0];
  private int[] rows = new int[0];
  private int[] composed = new int[0];

  /** Its channels are {@code outputs}, each one of {@code fields}. */
  RowsBatch(List<Column> fields, List<Column> outputs) {
    super(Column.kinds(outputs));
    fieldOfChannel = outputs.stream().mapToInt(fields::indexOf).toArray();
  }

  /** Becomes those rows, which ascend. It keeps the array, which must not change meanwhile. */
  RowsBatch of(StoredColumn[] fields, int[] chosen, int count) {
    columns = fields;
    rows = chosen;
    restart(count);
    return this;
  }

  @Override
  protected void fill(int channel, Vector out) {
    StoredColumn column = columns[fieldOfChannel[channel]];
    if (rows[size() - 1] - rows[0] == size() - 1) {
      column.slice(rows[0], size(), out);
    } else {
      column.gather(rows, size(), out);
    }
  }

  @Override
  public void gather(int channel, int[] wanted, int count, Vector out) {
    if (isFilled(channel)) {
      out.gather(vector(channel), wanted, count);
      return;
    }
    if (composed.length < count) {
      composed = new int[Math.max(count, CAPACITY)];
    }
    for (int i = 0; i < count; i++) {
      composed[i] = rows[wanted[i]];
    }
    columns[fieldOfChannel[channel]].gather(composed, count, out);
  }
}
