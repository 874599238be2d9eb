package px.optimizer.join;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;
import px.optimizer.analysis.Failures;
import px.optimizer.analysis.Subqueries;
import px.plan.JoinKind;
import px.plan.Plan;
import px.plan.Plans;

/** A join, seen as the rows of one side looking up their partners in the other. */
record Lookup(Plan.Join join, boolean rowsOnLeft) {
  static List<Lookup> bothWays(Plan.Join join) {
    return List.of(new Lookup(join, true), new Lookup(join, false));
  }

  /**
   * For each wanted look-up further down among inner joins, the same rows as the join gives, with
   * that look-up done last.
   */
  static List<Lookup> raisedAbove(Plan.Join join, Predicate<Lookup> wanted) {
    List<Lookup> raised = new ArrayList<>();
    for (Lookup upper : bothWays(join)) {
      if (isMovable(join) && upper.rows() instanceof Plan.Join lower && isMovable(lower)) {
        List<Lookup> own = bothWays(lower).stream().filter(wanted).toList();
        for (Lookup each : Plans.concat(own, raisedAbove(lower, wanted))) {
          if (Collections.disjoint(Subqueries.readBy(join), each.partners().outputs())) {
            raised.add(new Lookup(each.of(upper.of(each.rows())), each.rowsOnLeft));
          }
        }
      }
    }
    return raised;
  }

  /** In another order, a condition meets rows that the query never asked it about. */
  private static boolean isMovable(Plan.Join join) {
    return join.kind() == JoinKind.INNER && !Failures.canFail(join.condition());
  }

  Plan rows() {
    return rowsOnLeft ? join.left() : join.right();
  }

  Plan partners() {
    return rowsOnLeft ? join.right() : join.left();
  }

  /** The same join of other rows. */
  Plan.Join of(Plan rows) {
    return (Plan.Join)
        Plans.withInputs(join, rowsOnLeft ? List.of(rows, partners()) : List.of(partners(), rows));
  }
}
