package px.optimizer.rewrite;

import java.util.ArrayList;
import java.util.List;
import px.optimizer.analysis.Failures;
import px.optimizer.analysis.Projections;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.Plan;
import px.plan.Plans;

/**
 * A shared plan need not compute a row that none of its readers wants. Each reader keeps its own
 * filter. Terms that can fail are left out, as they would meet the other readers' rows.
 */
final class SharedFilters {
  private SharedFilters() {}

  /** Conditions over a definition's outputs, given all the plans in which it is read. */
  static List<Expr> wanted(int id, Plan definition, List<Plan> readers) {
    List<Expr> alternatives = new ArrayList<>();
    readers.forEach(reader -> collect(reader, id, definition, alternatives));
    return alternatives.isEmpty()
        ? List.of()
        : Exprs.conjuncts(Simplify.apply(new Expr.Or(alternatives)));
  }

  private static void collect(Plan plan, int id, Plan definition, List<Expr> alternatives) {
    if (plan instanceof Plan.Filter(Plan.SharedScan scan, Expr condition) && scan.id() == id) {
      Expr safe =
          Exprs.and(
              Exprs.conjuncts(condition).stream().filter(term -> !Failures.canFail(term)).toList());
      alternatives.add(
          Exprs.substitute(safe, Projections.byPosition(scan.outputs(), definition.outputs())));
    } else if (plan instanceof Plan.SharedScan scan && scan.id() == id) {
      alternatives.add(Exprs.TRUE);
    } else {
      Plans.inputs(plan).forEach(input -> collect(input, id, definition, alternatives));
    }
  }
}
