package px.executor.expression;

import px.executor.vector.Batch;
import px.executor.vector.Vector;

/** Computes an expression, for one thread. */
@FunctionalInterface
public interface Evaluator {
  /** Its value in each row: valid until the next call, and no longer than the batch is. */
  Vector evaluate(Batch batch);
}
