package px.optimizer.rewrite;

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
  private Normalize() {}

  public static Plan apply(Plan root) {
    return pinned(visit(root));
  }

  private static Plan visit(Plan original) {
    if (original instanceof Plan.Append append) {
      return new Plan.Append(Plans.map(append.inputs(), Normalize::apply), append.outputs());
    }
    Plan plan = Subqueries.mapPlans(Plans.mapInputs(original, Normalize::visit), Normalize::visit);
    plan = Plans.mapExpressions(plan, Simplify::apply);
    return plan instanceof Plan.Join join && join.kind() == JoinKind.RIGHT
        ? Plans.join(
            JoinKind.LEFT, /* left= */ join.right(), /* right= */ join.left(), join.condition())
        : plan;
  }

  private static Plan pinned(Plan plan) {
    return plan instanceof Plan.Project ? plan : Plans.select(plan, plan.outputs());
  }
}
