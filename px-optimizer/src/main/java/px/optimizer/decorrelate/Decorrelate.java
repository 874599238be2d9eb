package px.optimizer.decorrelate;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import px.catalog.Unsupported;
import px.optimizer.Planning;
import px.optimizer.analysis.Failures;
import px.optimizer.analysis.Ordering;
import px.optimizer.analysis.Projections;
import px.optimizer.analysis.Subqueries;
import px.plan.Column;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.JoinKind;
import px.plan.Plan;
import px.plan.Plans;

/**
 * Replaces every subquery by columns that a join brings in, the innermost first. The columns of
 * queries further out count as constants until their own turn comes.
 */
public final class Decorrelate {
  private final Planning planning;

  private Decorrelate(Planning planning) {
    this.planning = planning;
  }

  public static Plan apply(Plan root, Planning planning) {
    return new Decorrelate(planning).visit(root);
  }

  private Plan visit(Plan original) {
    Plan plan =
        Subqueries.mapPlans(
            Plans.mapInputs(filterBeforeLateral(original), this::visit), this::visit);
    if (plan instanceof Plan.Join join) {
      return join(join);
    } else if (!Subqueries.occurAt(plan)) {
      return plan;
    }
    return switch (plan) {
      case Plan.Filter filter -> filter(filter.input(), filter.condition());
      case Plan.Values values -> values(values);
      default -> evaluate(plan);
    };
  }

  /** The left side of a lateral join may be computed on its own, so it needs its conditions now. */
  private static Plan filterBeforeLateral(Plan plan) {
    if (!(plan instanceof Plan.Filter(Plan.Join join, Expr condition))
        || join.kind().keepsUnmatchedRight()
        || !Plans.any(join, node -> node instanceof Plan.Join inner && isLateral(inner))) {
      return plan;
    }
    List<Column> left = join.left().outputs();
    Map<Boolean, List<Expr>> early =
        Exprs.conjuncts(condition).stream()
            .collect(
                Collectors.partitioningBy(
                    term -> !Failures.canFail(term) && Exprs.usesOnly(term, left)));
    Plan filtered = Plans.filter(join.left(), early.getOrDefault(true, List.of()));
    return Plans.filter(
        Plans.withInputs(join, List.of(filtered, join.right())),
        early.getOrDefault(false, List.of()));
  }

  private static boolean isLateral(Plan.Join join) {
    return !(join.right() instanceof Plan.Scan)
        && !Collections.disjoint(Subqueries.outerColumns(join.right()), join.left().outputs());
  }

  /** Terms without a subquery come first, as in PostgreSQL, and each guards those after it. */
  private Plan filter(Plan input, Expr condition) {
    Ordering ordering = Ordering.of(input);
    List<Expr> terms = Exprs.conjuncts(condition);
    Plan plan =
        Plans.filter(
            ordering.plan(), terms.stream().filter(term -> !Subqueries.occurIn(term)).toList());
    for (Expr term : terms) {
      if (Subqueries.occurIn(term)) {
        SubqueryJoins joins = new SubqueryJoins(planning, plan);
        Expr lowered = joins.lower(term, SubqueryJoins.NullAs.FALSE);
        plan = new Plan.Filter(joins.plan(), lowered);
      }
    }
    return sorted(plan, ordering);
  }

  private Plan evaluate(Plan plan) {
    Ordering ordering = Ordering.of(Plans.inputs(plan).getFirst());
    SubqueryJoins joins = new SubqueryJoins(planning, ordering.plan());
    Plan lowered = Plans.mapExpressions(plan, expr -> joins.lower(expr, SubqueryJoins.NullAs.NULL));
    return Plans.withInputs(lowered, List.of(sorted(joins.plan(), ordering)));
  }

  /** A join loses the order that evaluating a subquery would have kept. */
  private static Plan sorted(Plan plan, Ordering ordering) {
    return ordering.keys().isEmpty() ? plan : new Plan.Sort(plan, ordering.keys(), Plan.Limit.ALL);
  }

  private Plan values(Plan.Values values) {
    List<Plan> rows = new ArrayList<>();
    for (List<Expr> row : values.rows()) {
      Plan unit = new Plan.Values(List.of(List.of()), List.of());
      rows.add(
          evaluate(
              Projections.assigning(
                  unit, Plans.map(values.outputs(), planning.columns()::copyOf), row)));
    }
    return new Plan.Append(rows, values.outputs());
  }

  private Plan join(Plan.Join join) {
    if (!Subqueries.occurAt(join)) {
      return isLateral(join)
          ? dependent(join.kind(), join.left(), join.right(), join.condition())
          : join;
    } else if (join.kind() == JoinKind.INNER) {
      return filter(
          dependent(JoinKind.INNER, join.left(), join.right(), Exprs.TRUE), join.condition());
    }
    SubqueryJoins left = new SubqueryJoins(planning, join.left());
    SubqueryJoins right = new SubqueryJoins(planning, join.right());
    Expr condition =
        Exprs.rewrite(
            join.condition(),
            expr -> {
              if (!(expr instanceof Expr.Subquery)) {
                return expr;
              }
              Set<Column> needed = Subqueries.outerColumns(expr);
              if (Collections.disjoint(needed, right.plan().outputs())) {
                return left.lower(expr, SubqueryJoins.NullAs.NULL);
              }
              return Collections.disjoint(needed, left.plan().outputs())
                  ? right.lower(expr, SubqueryJoins.NullAs.NULL)
                  : expr;
            });
    if (!Subqueries.occurIn(condition)) {
      return dependent(join.kind(), left.plan(), right.plan(), condition);
    } else if (join.kind() == JoinKind.FULL) {
      throw new Unsupported(
          "the condition of a FULL JOIN has a subquery that uses both of its sides");
    }
    return dependent(join.kind(), left.plan(), filter(right.plan(), condition), Exprs.TRUE);
  }

  private Plan dependent(JoinKind kind, Plan left, Plan right, Expr condition) {
    return new DependentJoin(planning, left).join(kind, right, condition, null);
  }
}
