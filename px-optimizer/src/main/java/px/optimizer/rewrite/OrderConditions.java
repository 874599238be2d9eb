package px.optimizer.rewrite;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import px.optimizer.Planning;
import px.optimizer.analysis.Failures;
import px.optimizer.cost.Estimator;
import px.plan.Column;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.Plan;
import px.plan.Plans;

/**
 * A scan tests first the conditions that discard most rows for least work. Those that can fail come
 * last and keep their order, so each still follows its guards.
 */
public final class OrderConditions {
  private static final double CALL_COST = 10;

  private OrderConditions() {}

  public static Plan apply(Plan root, Planning planning) {
    return Plans.rewrite(
        root, node -> node instanceof Plan.Scan scan ? order(scan, planning.estimator()) : node);
  }

  private static Plan order(Plan.Scan scan, Estimator estimator) {
    if (!(scan.filter() instanceof Expr.And(List<Expr> terms))) {
      return scan;
    }
    // The two ends of a range stay together, and count as one condition.
    Map<Object, List<Expr>> groups = new LinkedHashMap<>();
    List<Expr> failing = new ArrayList<>();
    for (Expr term : terms) {
      Object group =
          term instanceof Expr.Compare(_, Column column, Expr.Const _) ? List.of(column) : term;
      (Failures.canFail(term) ? failing : groups.computeIfAbsent(group, _ -> new ArrayList<>()))
          .add(term);
    }
    List<Expr> ordered = new ArrayList<>(Plans.map(List.copyOf(groups.values()), Exprs::and));
    ordered.sort(
        Comparator.comparingDouble(term -> (estimator.shareOf(scan, term) - 1) / cost(term)));
    ordered.addAll(failing);
    return Plans.scanWith(scan, scan.fields(), Exprs.and(ordered), scan.outputs());
  }

  private static double cost(Expr term) {
    boolean dear =
        Exprs.any(term, node -> node instanceof Expr.Call || node instanceof Expr.Convert);
    return Math.max(1, Exprs.columns(term).size()) * (dear ? CALL_COST : 1);
  }
}
