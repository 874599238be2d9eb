package px.executor.operator.join;

import java.util.Arrays;
import java.util.List;
import px.executor.vector.LazyBatch;
import px.executor.vector.Vector;
import px.plan.Kind;

/** The missing side of an outer join's row. */
final class NullBatch extends LazyBatch {
  NullBatch(List<Kind> kinds) {
    super(kinds);
  }

  NullBatch of(int rows) {
    restart(rows);
    return this;
  }

  @Override
  protected void fill(int channel, Vector out) {
    out.reset();
    out.setBounds(0, 0);
    Arrays.fill(out.writableNulls(), 0, size(), true);
  }
}
