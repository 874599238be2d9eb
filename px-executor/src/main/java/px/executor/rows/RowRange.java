package px.executor.rows;

import java.util.List;
import px.executor.run.Sink;
import px.executor.vector.LazyBatch;
import px.executor.vector.Vector;
import px.plan.Kind;

/** A batch of consecutive rows, each column copied when it is first asked for. */
final class RowRange extends LazyBatch {
  private Rows rows = new Rows(List.of(), 0);
  private int start;

  RowRange(List<Kind> kinds) {
    super(kinds);
  }

  /** Sends the rows from {@code from} up to {@code to}, and tells whether the sink wants more. */
  boolean send(Rows source, int from, int to, Sink sink) {
    rows = source;
    for (start = from; start < to; start += CAPACITY) {
      restart(Math.min(CAPACITY, to - start));
      if (!sink.accept(this)) {
        return false;
      }
    }
    return true;
  }

  @Override
  protected void fill(int channel, Vector out) {
    out.slice(rows.vector(channel), start, size());
  }
}
