package px.optimizer.decorrelate;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import px.optimizer.analysis.Equality;
import px.optimizer.analysis.Ordering;
import px.optimizer.analysis.Projections;
import px.optimizer.analysis.Subqueries;
import px.plan.Column;
import px.plan.Columns;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.JoinKind;
import px.plan.Plan;
import px.plan.Plans;
import px.plan.SortKey;

/**
 * A plan that no longer uses outer columns, and the condition on them that was taken out of it. An
 * equality passes a grouping, a window or a limit by becoming one of its keys.
 */
record PulledConditions(Plan plan, Expr condition) {
  /** The same, where the condition uses no column of the plan but these, and only in equalities. */
  record Keyed(Plan plan, List<Column> keys, Expr condition) {}

  /** Null if outer columns occur anywhere else than in conditions that can be taken out. */
  static @Nullable PulledConditions from(Plan plan, Set<Column> outer, Columns columns) {
    if (Collections.disjoint(Subqueries.outerColumns(plan), outer)) {
      return new PulledConditions(plan, Exprs.TRUE);
    } else if (plan instanceof Plan.Join join) {
      return fromJoin(join, outer, columns);
    } else if (plan instanceof Plan.Append
        || (!(plan instanceof Plan.Filter)
            && !Collections.disjoint(Subqueries.readBy(plan), outer))) {
      return null;
    }
    Ordering input = new Ordering(Plans.inputs(plan).getFirst(), List.of());
    if (plan instanceof Plan.Limit) {
      input = Ordering.of(input.plan());
    }
    PulledConditions below = from(input.plan(), outer, columns);
    return below == null ? null : below.through(plan, input.keys(), outer, columns);
  }

  private @Nullable PulledConditions through(
      Plan operator, List<SortKey> order, Set<Column> outer, Columns columns) {
    return switch (operator) {
      case Plan.Filter filter -> filtered(filter.condition(), outer);
      case Plan.Project project -> {
        Set<Column> needed = Exprs.columns(condition);
        needed.retainAll(plan.outputs());
        yield new PulledConditions(
            Projections.passing(new Plan.Project(plan, project.assignments()), needed), condition);
      }
      case Plan.Sort _ -> this;
      case Plan.Generate _ ->
          new PulledConditions(Plans.withInputs(operator, List.of(plan)), condition);
      case Plan.Aggregate aggregate when aggregate.keys().isEmpty() -> null;
      default -> {
        Keyed keyed = keyed(outer, columns);
        yield keyed == null
            ? null
            : new PulledConditions(
                PerKey.apply(operator, keyed.plan(), keyed.keys(), order, columns),
                keyed.condition());
      }
    };
  }

  private static @Nullable PulledConditions fromJoin(
      Plan.Join join, Set<Column> outer, Columns columns) {
    PulledConditions left = from(join.left(), outer, columns);
    PulledConditions right = from(join.right(), outer, columns);
    if (left == null || right == null || join.kind() == JoinKind.FULL) {
      return null;
    } else if (join.kind() == JoinKind.INNER) {
      Plan pairs = Plans.join(JoinKind.INNER, left.plan, right.plan, Exprs.TRUE);
      return new PulledConditions(pairs, Exprs.and(left.condition, right.condition))
          .filtered(join.condition(), outer);
    } else if (!right.condition.equals(Exprs.TRUE) || Exprs.usesAny(join.condition(), outer)) {
      return null;
    }
    return new PulledConditions(
        Plans.withInputs(join, List.of(left.plan, right.plan)), left.condition);
  }

  private PulledConditions filtered(Expr added, Set<Column> outer) {
    List<Expr> staying = new ArrayList<>();
    List<Expr> pulled = new ArrayList<>(List.of(condition));
    Exprs.conjuncts(added)
        .forEach(term -> (Exprs.usesAny(term, outer) ? pulled : staying).add(term));
    return new PulledConditions(Plans.filter(plan, staying), Exprs.and(pulled));
  }

  /** Null if some term is neither such an equality nor free of the plan's columns. */
  @Nullable Keyed keyed(Set<Column> outer, Columns columns) {
    List<Column> inner = plan.outputs();
    Projections computed = new Projections(columns);
    Set<Column> keys = new LinkedHashSet<>();
    List<Expr> terms = new ArrayList<>();
    for (Expr term : Exprs.conjuncts(condition)) {
      Equality equality = Equality.against(term, inner).orElse(null);
      if (equality != null && Exprs.usesAny(equality.left(), outer)) {
        Column key = computed.columnFor(equality.right());
        keys.add(key);
        terms.add(equality.between(equality.left(), key));
      } else if (Exprs.usesAny(term, inner)) {
        return null;
      } else {
        terms.add(term);
      }
    }
    return new Keyed(computed.over(plan), List.copyOf(keys), Exprs.and(terms));
  }
}
