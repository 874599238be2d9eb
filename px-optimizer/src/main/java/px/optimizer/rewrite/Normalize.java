package px.optimizer.rewrite;

import px.optimizer.Planning;
import px.optimizer.analysis.BuiltIns;
import px.optimizer.analysis.Subqueries;
import px.plan.JoinKind;
import px.plan.Plan;
import px.plan.Plans;

/**
 * Gives the binder's plan the shape that the other rules assume. RIGHT joins become LEFT joins and
 * expressions are simplified. Wherever columns count by position, a projection fixes them, so that
 * a rule is free to add columns or change their order anywhere else.
 */
public final class Normalize {
  private final BuiltIns builtIns;

  private Normalize(BuiltIns builtIns) {
    this.builtIns = builtIns;
  }

  public static Plan apply(Plan root, Planning planning) {
    return new Normalize(new BuiltIns(planning.environment().catalog())).pinned(root);
  }

  private Plan pinned(Plan original) {
    Plan plan = visit(original);
    return plan instanceof Plan.Project ? plan : Plans.select(plan, original.outputs());
  }

  private Plan visit(Plan original) {
    if (original instanceof Plan.Append) {
      return Plans.mapInputs(original, this::pinned);
    }
    Plan plan = Subqueries.mapPlans(Plans.mapInputs(original, this::visit), this::visit);
    plan = Plans.mapExpressions(plan, expr -> AlignDates.apply(Simplify.apply(expr), builtIns));
    return plan instanceof Plan.Join join && join.kind() == JoinKind.RIGHT
        ? Plans.join(
            JoinKind.LEFT, /* left= */ join.right(), /* right= */ join.left(), join.condition())
        : plan;
  }
}
