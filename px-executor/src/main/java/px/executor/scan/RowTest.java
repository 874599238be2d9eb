package px.executor.scan;

import java.util.List;
import px.executor.cache.StoredColumn;
import px.executor.expression.Condition;
import px.executor.expression.ExpressionCompiler;
import px.executor.run.Execution;
import px.executor.vector.Batch;
import px.plan.Column;
import px.plan.Expr;

/** Any condition over stored columns, evaluated by the engine's kernels; for one thread. */
final class RowTest {
  private final Condition condition;
  private final RowsBatch batch;
  private final int[] passed = new int[Batch.CAPACITY];

  RowTest(Expr test, List<Column> fields, Execution execution) {
    condition = ExpressionCompiler.of(fields, execution).condition(test);
    batch = new RowsBatch(fields, fields);
  }

  /** Shrinks a list of rows, which is not empty, to those that pass. */
  int keep(StoredColumn[] columns, int[] rows, int count) {
    int kept = condition.select(batch.of(columns, rows, count), passed);
    for (int i = 0; kept < count && i < kept; i++) {
      rows[i] = rows[passed[i]];
    }
    return kept;
  }
}
