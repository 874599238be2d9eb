package px.optimizer.bind;

import java.util.List;
import java.util.Map;
import px.catalog.Unsupported;
import px.plan.Column;
import px.plan.Expr;
import px.plan.Plan;
import px.plan.SortKey;

/**
 * A bound query or subquery.
 *
 * @param plan its outputs hold the columns and the order's keys
 * @param columns the select list, with no column twice
 * @param order that of its rows, which the queries around it go by unless they have their own
 * @param literals the columns that are quoted literals or NULL, which a set operation may retype
 */
record Result(
    Plan plan,
    List<Column> columns,
    List<String> names,
    List<SortKey> order,
    Map<Column, Expr> literals) {

  Result(Plan plan, List<Column> columns, List<String> names) {
    this(plan, columns, names, List.of(), Map.of());
  }

  /** The plan with just the select list as its outputs. */
  Plan exactPlan() {
    return Projection.only(plan, columns);
  }

  Column onlyColumn() {
    if (columns.size() != 1) {
      throw new Unsupported("px does not compare a row with a subquery that gives one row");
    }
    return columns.getFirst();
  }
}
