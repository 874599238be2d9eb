package px.executor.expression;

import px.executor.vector.Batch;

/** Chooses rows by a boolean expression, for one thread. */
@FunctionalInterface
public interface Condition {
  /**
   * Lists the rows for which it holds, in ascending order, and returns how many there are.
   *
   * @param rows with room for every row of the batch
   */
  int select(Batch batch, int[] rows);
}
