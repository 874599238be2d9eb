package px.optimizer.rewrite;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import px.optimizer.analysis.Failures;
import px.optimizer.analysis.Projections;
import px.plan.Column;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.JoinKind;
import px.plan.Plan;
import px.plan.Plans;

/**
 * Merges projections and lifts them above joins, as PostgreSQL does when it pulls up a subquery.
 * The tables of a view can then be ordered with those around it, and {@code a / b} in its select
 * list is computed only for the rows, and in the branches, that use it.
 */
public final class LiftProjections {
  private LiftProjections() {}

  public static Plan apply(Plan root) {
    return Plans.rewrite(root, LiftProjections::node);
  }

  private static Plan node(Plan plan) {
    return switch (plan) {
      case Plan.Project(Plan.Project lower, List<Plan.Assignment> upper) ->
          merge(upper, lower).orElse(plan);
      case Plan.Filter(Plan.Project lower, _) -> lift(plan, 0, lower);
      case Plan.Join join when join.keys().isEmpty() && join.kind() != JoinKind.FULL -> join(join);
      default -> plan;
    };
  }

  private static Plan join(Plan.Join join) {
    Plan lifted = join;
    if (join.left() instanceof Plan.Project left && isWorthLifting(left)) {
      lifted = lift(join, 0, left);
    }
    if (Plans.isSameInstance(lifted, join)
        && join.kind() == JoinKind.INNER
        && join.right() instanceof Plan.Project right
        && isWorthLifting(right)) {
      lifted = lift(join, 1, right);
    }
    return lifted;
  }

  private static boolean isWorthLifting(Plan.Project project) {
    Plan source = project.input() instanceof Plan.Filter filter ? filter.input() : project.input();
    return switch (source) {
      case Plan.Join _, Plan.Project _ -> true;
      case Plan.Values values -> values.outputs().isEmpty();
      case Plan.Scan _ -> Plans.expressions(project).stream().anyMatch(Failures::canFail);
      default -> false;
    };
  }

  /** Exchanges an operator with the projection that is one of its inputs. */
  private static Plan lift(Plan operator, int side, Plan.Project project) {
    Expr condition =
        Projections.inline(Plans.expressions(operator).getFirst(), Projections.definitions(project))
            .orElse(null);
    if (condition == null) {
      return operator;
    }
    List<Plan> inputs = new ArrayList<>(Plans.inputs(operator));
    inputs.set(side, project.input());
    Plan lowered = node(Plans.withInputs(Plans.mapExpressions(operator, _ -> condition), inputs));
    Map<Column, Expr> definitions = Projections.definitions(project);
    List<Column> outputs = operator.outputs();
    return node(
        Projections.assigning(
            lowered, outputs, Plans.map(outputs, c -> definitions.getOrDefault(c, c))));
  }

  private static Optional<Plan> merge(List<Plan.Assignment> upper, Plan.Project lower) {
    Map<Column, Expr> definitions = Projections.definitions(lower);
    if (repeatsWork(upper, definitions)) {
      return Optional.empty();
    }
    List<Plan.Assignment> merged = new ArrayList<>();
    for (Plan.Assignment assignment : upper) {
      Optional<Expr> value = Projections.inline(assignment.value(), definitions);
      if (value.isEmpty()) {
        return Optional.empty();
      }
      merged.add(new Plan.Assignment(assignment.column(), value.get()));
    }
    return Optional.of(new Plan.Project(lower.input(), merged));
  }

  /** Whether a value would be computed twice, without the excuse that its uses may be guarded. */
  private static boolean repeatsWork(List<Plan.Assignment> upper, Map<Column, Expr> definitions) {
    List<Column> uses = new ArrayList<>();
    upper.forEach(assignment -> Exprs.collectColumns(assignment.value(), uses));
    Set<Column> seen = new HashSet<>();
    for (Column column : uses) {
      Expr value = definitions.get(column);
      if (!seen.add(column)
          && value != null
          && !Exprs.children(value).isEmpty()
          && (!Failures.canFail(value)
              || upper.stream().anyMatch(assignment -> assignment.value().equals(column)))) {
        return true;
      }
    }
    return false;
  }
}
