package px.executor.output;

import px.executor.vector.Vector;
import px.plan.value.ValueBuffer;

/** Appends values of one type in one form. It is for one thread. */
@FunctionalInterface
public interface ValueWriter {
  /** Of a row that is not NULL. */
  void write(Vector vector, int row, ValueBuffer out);
}
