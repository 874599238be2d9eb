package px.optimizer.decorrelate;

import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import px.optimizer.Planning;
import px.optimizer.analysis.Projections;
import px.optimizer.analysis.Subqueries;
import px.plan.Column;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.JoinKind;
import px.plan.Plan;
import px.plan.Plans;
import px.plan.Type;

/**
 * Makes an ordinary join of one whose right side uses columns of the left. It lifts the operators
 * that use them above the join while it can, and leaves the rest to {@link DomainPushdown}.
 */
final class DependentJoin {
  private final Planning planning;
  private final Plan left;
  private final Set<Column> outer;

  DependentJoin(Planning planning, Plan left) {
    this.planning = planning;
    this.left = left;
    this.outer = new HashSet<>(left.outputs());
  }

  /** The kind is INNER, LEFT or MARK, unless the right side turns out to be independent. */
  Plan join(JoinKind kind, Plan right, Expr condition, @Nullable Column mark) {
    if (Collections.disjoint(Subqueries.outerColumns(right), outer)) {
      return new Plan.Join(kind, left, right, List.of(), condition, mark);
    } else if (right instanceof Plan.Filter filter) {
      return join(kind, filter.input(), Exprs.and(filter.condition(), condition), mark);
    } else if (right instanceof Plan.Sort sort) {
      return join(kind, sort.input(), condition, mark);
    } else if (mark != null && right instanceof Plan.Project project) {
      Optional<Expr> inlined = Projections.inline(condition, Projections.definitions(project));
      if (inlined.isPresent()) {
        return join(kind, project.input(), inlined.get(), mark);
      }
    }
    Plan lifted = lift(kind, right, condition, mark);
    if (lifted != null) {
      return lifted;
    }
    PulledConditions pulled = PulledConditions.from(right, outer, planning.columns());
    if (pulled != null) {
      return new Plan.Join(
          kind, left, pulled.plan(), List.of(), Exprs.and(pulled.condition(), condition), mark);
    }
    return DomainPushdown.join(
        planning, new Plan.Join(kind, left, right, List.of(), condition, mark));
  }

  private @Nullable Plan lift(JoinKind kind, Plan right, Expr condition, @Nullable Column mark) {
    if (kind == JoinKind.INNER) {
      Plan paired = liftInner(right);
      return paired == null ? null : Plans.filter(paired, List.of(condition));
    } else if (!planning.facts().hasExactlyOneRow(right)) {
      return null;
    } else if (mark != null) {
      Expr matched = new Expr.Coalesce(List.of(condition, Exprs.FALSE), Type.BOOL);
      return Plans.extend(pair(right), List.of(new Plan.Assignment(mark, matched)));
    }
    return condition.equals(Exprs.TRUE) ? pair(right) : null;
  }

  private @Nullable Plan liftInner(Plan right) {
    return switch (right) {
      case Plan.Project project ->
          Plans.extend(pair(project.input()), Projections.computedBy(project));
      case Plan.Generate generate -> Plans.withInputs(generate, List.of(pair(generate.input())));
      case Plan.Values values when values.rows().size() == 1 ->
          Plans.extend(
              left,
              Projections.assigning(left, values.outputs(), values.rows().getFirst())
                  .assignments());
      case Plan.Aggregate aggregate when aggregate.keys().isEmpty() -> grouped(aggregate);
      default -> null;
    };
  }

  private Plan pair(Plan right) {
    return join(JoinKind.INNER, right, Exprs.TRUE, null);
  }

  /** {@code (SELECT sum(y) FROM s WHERE s.k = t.k)} groups {@code s} by {@code k} once. */
  private Plan grouped(Plan.Aggregate aggregate) {
    PulledConditions pulled = PulledConditions.from(aggregate.input(), outer, planning.columns());
    PulledConditions.Keyed keyed = pulled == null ? null : pulled.keyed(outer, planning.columns());
    EmptyGroups empty = new EmptyGroups(aggregate.calls(), planning.columns());
    if (keyed == null || keyed.keys().isEmpty()) {
      return empty.restore(
          DomainPushdown.joinGroups(planning, left, aggregate.input(), empty.calls()));
    }
    Plan groups = new Plan.Aggregate(keyed.plan(), keyed.keys(), empty.calls(), aggregate.step());
    return empty.restore(Plans.join(JoinKind.LEFT, left, groups, keyed.condition()));
  }
}
