package px.optimizer.rewrite;

import java.util.List;
import px.optimizer.analysis.Projections;
import px.plan.JoinKind;
import px.plan.Plan;
import px.plan.Plans;

/** Drops what is computed from no rows, and joins with one row of no columns. */
public final class RemoveEmptyInputs {
  private RemoveEmptyInputs() {}

  public static Plan apply(Plan root) {
    return Plans.rewrite(root, RemoveEmptyInputs::node);
  }

  private static Plan node(Plan plan) {
    if (yieldsNothing(plan)) {
      return new Plan.Values(List.of(), plan.outputs());
    }
    return switch (plan) {
      case Plan.Append append -> {
        List<Plan> inputs = append.inputs().stream().filter(input -> !isEmpty(input)).toList();
        yield inputs.size() == 1
            ? Projections.renamed(inputs.getFirst(), append.outputs())
            : new Plan.Append(inputs, append.outputs());
      }
      case Plan.Join join when join.kind() == JoinKind.INNER && isUnit(join.right()) ->
          Plans.filter(join.left(), List.of(join.condition()));
      case Plan.Join join when join.kind() == JoinKind.INNER && isUnit(join.left()) ->
          Plans.filter(join.right(), List.of(join.condition()));
      default -> plan;
    };
  }

  private static boolean yieldsNothing(Plan plan) {
    return switch (plan) {
      case Plan.Scan scan -> scan.leaves().isEmpty();
      case Plan.Values _, Plan.SharedScan _, Plan.ReplicaSql _ -> false;
      case Plan.Limit limit -> limit.count() == 0 || isEmpty(limit.input());
      case Plan.Aggregate aggregate -> !aggregate.keys().isEmpty() && isEmpty(aggregate.input());
      case Plan.Join join ->
          (isEmpty(join.left()) && !join.kind().keepsUnmatchedRight())
              || (isEmpty(join.right()) && !join.kind().keepsUnmatchedLeft());
      default -> Plans.inputs(plan).stream().allMatch(RemoveEmptyInputs::isEmpty);
    };
  }

  private static boolean isEmpty(Plan plan) {
    return plan instanceof Plan.Values values && values.rows().isEmpty();
  }

  private static boolean isUnit(Plan plan) {
    return plan instanceof Plan.Values values
        && values.rows().size() == 1
        && values.outputs().isEmpty();
  }
}
