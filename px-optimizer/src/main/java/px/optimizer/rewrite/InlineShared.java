package px.optimizer.rewrite;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import px.optimizer.Planning;
import px.optimizer.analysis.Projections;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.Plan;
import px.plan.Plans;

/**
 * A shared plan with one reader takes that reader's place. So does, for each of its readers, one
 * that only picks many rows out of a table: the cache serves them faster than a copy could be made.
 */
public final class InlineShared {
  private static final double MANY_ROWS = 100_000;

  /** More functions than this cost more to compute again than their results do to keep. */
  private static final int FEW_CALLS = 5;

  private InlineShared() {}

  public static Plan apply(Plan root, Planning planning) {
    List<Integer> ids = planning.sharedBelow(root);
    if (ids.isEmpty()) {
      return root;
    }
    Map<Integer, Integer> readers = new HashMap<>();
    Consumer<Plan> count =
        node -> {
          if (node instanceof Plan.SharedScan scan) {
            readers.merge(scan.id(), 1, Integer::sum);
          }
        };
    Plans.forEach(root, count);
    ids.forEach(id -> Plans.forEach(planning.shared(id).plan(), count));
    UnaryOperator<Plan> inline =
        node -> {
          if (!(node instanceof Plan.SharedScan scan)) {
            return node;
          }
          Plan definition = planning.shared(scan.id()).plan();
          if (readers.getOrDefault(scan.id(), 0) == 1) {
            return Projections.renamed(definition, scan.outputs());
          }
          boolean cheap =
              Planning.isScan(definition)
                  && calls(definition) <= FEW_CALLS
                  && planning.estimator().rows(definition) > MANY_ROWS;
          return cheap
              ? Projections.renamed(planning.copy(definition).plan(), scan.outputs())
              : node;
        };
    return planning.everywhere(root, plan -> Plans.rewrite(plan, inline));
  }

  private static int calls(Plan plan) {
    return plan instanceof Plan.Project project
        ? calls(project.input()) + calls(Plans.expressions(project))
        : 0;
  }

  private static int calls(List<Expr> expressions) {
    return expressions.stream()
        .mapToInt(expr -> (expr instanceof Expr.Call ? 1 : 0) + calls(Exprs.children(expr)))
        .sum();
  }
}
