package px.executor.run;

import java.util.List;
import px.executor.vector.Vector;
import px.plan.AggregateCall;
import px.plan.Expr;
import px.plan.Plan;
import px.plan.Type;

/**
 * Has PostgreSQL compute over values that the engine holds, for one query. Any thread may call it,
 * with any number of rows; what it returns is the caller's.
 */
public interface Replica {
  /** The expression for each row, given the values of its arguments. */
  Vector evaluate(Expr.Sql sql, List<Vector> arguments, int count);

  /**
   * For each row, a number that orders as its value does and is equal only for equal values. It
   * means nothing for a NULL, or beside the numbers from another call.
   */
  long[] ranks(Type type, Vector values, int count);

  /**
   * The aggregate of each group, with the call's DISTINCT, FILTER and order. A group may have no
   * rows.
   *
   * @param inputs the values of {@link AggregateCall#inputs}
   * @param groups each row's, below {@code groupCount}
   */
  Vector aggregate(
      AggregateCall call, List<Vector> inputs, int[] groups, int count, int groupCount);

  /** The rows of a set-returning call for each input row, given the values of its arguments. */
  Generated generate(Plan.Generate generate, List<Vector> arguments, int count);

  /**
   * Generated rows, in the order of their input rows and then as the function returned them.
   *
   * @param inputRows for each, the row that it came from
   */
  @SuppressWarnings("ArrayRecordComponent")
  record Generated(int[] inputRows, List<Vector> results) {}
}
