package px.optimizer.rewrite;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import px.optimizer.analysis.Equality;
import px.optimizer.analysis.Projections;
import px.plan.Column;
import px.plan.Comparison;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.JoinKind;
import px.plan.Plan;
import px.plan.Plans;

/**
 * In a join on {@code a.k = b.k}, {@code a.k < 10} means that only rows with {@code b.k < 10} can
 * match. Only comparisons with constants carry over: they cannot fail, and cannot tell equal values
 * apart.
 */
final class TransitiveConditions {
  private TransitiveConditions() {}

  /** Conditions that one side does not have yet, and that all its rows with a match meet. */
  static List<Expr> onto(Plan target, Plan source, List<Plan.JoinKey> pairs) {
    List<Expr> derived = new ArrayList<>();
    List<Column> sourceColumns = source.outputs();
    List<Column> targetColumns = target.outputs();
    for (Plan.JoinKey pair : pairs) {
      boolean forward = sourceColumns.contains(pair.left());
      Column from = forward ? pair.left() : pair.right();
      Column to = forward ? pair.right() : pair.left();
      if (sourceColumns.contains(from) && targetColumns.contains(to)) {
        List<Expr> missing = new ArrayList<>(renamed(boundsOn(source, from), from, to));
        if (!missing.isEmpty()) {
          missing.removeAll(boundsOn(target, to));
          derived.addAll(missing);
        }
      }
    }
    return derived;
  }

  /** The comparisons with constants that hold for a column in all of a plan's rows. */
  private static List<Expr> boundsOn(Plan plan, Column column) {
    return switch (plan) {
      case Plan.Scan scan -> boundsIn(scan.filter(), column);
      case Plan.Filter filter ->
          Stream.concat(
                  boundsOn(filter.input(), column).stream(),
                  boundsIn(filter.condition(), column).stream())
              .toList();
      case Plan.Project project -> {
        Expr value = Projections.definitions(project).getOrDefault(column, column);
        yield value instanceof Column source
            ? renamed(boundsOn(project.input(), source), source, column)
            : List.of();
      }
      case Plan.Join join -> {
        List<Expr> left =
            join.kind().keepsUnmatchedRight() ? List.of() : boundsOn(join.left(), column);
        yield left.isEmpty() && join.kind() == JoinKind.INNER
            ? boundsOn(join.right(), column)
            : left;
      }
      case Plan.Aggregate aggregate ->
          aggregate.keys().contains(column) ? boundsOn(aggregate.input(), column) : List.of();
      case Plan.Window _, Plan.Sort _, Plan.Limit _, Plan.Generate _ ->
          boundsOn(Plans.inputs(plan).getFirst(), column);
      default -> List.of();
    };
  }

  private static List<Expr> boundsIn(Expr condition, Column column) {
    List<Expr> bounds = new ArrayList<>();
    for (Expr term : Exprs.conjuncts(condition)) {
      Expr bounded =
          switch (term) {
            case Expr.Compare(Comparison operator, Expr value, Expr.Const _)
                when operator == Comparison.EQUAL || operator.needsOrder() ->
                value;
            case Expr.InList in -> in.value();
            default -> term;
          };
      if (!bounded.equals(term) && Equality.plain(bounded).equals(column)) {
        bounds.add(term);
      }
    }
    return bounds;
  }

  private static List<Expr> renamed(List<Expr> bounds, Column from, Column to) {
    if (!Objects.equals(from.type().collation(), to.type().collation())) {
      return List.of();
    }
    return Plans.map(bounds, bound -> Exprs.substitute(bound, Map.of(from, to)));
  }
}
