package px.optimizer.bind;

import java.util.List;
import java.util.function.UnaryOperator;
import px.plan.Column;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.Plan;
import px.plan.Plans;

/** Reaches the places where a bound subquery can use the columns of a query around it. */
final class Correlation {
  private Correlation() {}

  /** Applies {@code f} to each expression. Keys and aggregates' inputs are never outer columns. */
  static Plan rewrite(Plan plan, UnaryOperator<Expr> f) {
    Plan node = Plans.mapInputs(plan, input -> rewrite(input, f));
    return switch (node) {
      case Plan.Filter(Plan input, Expr condition) -> new Plan.Filter(input, f.apply(condition));
      case Plan.Project(Plan input, List<Plan.Assignment> assignments) ->
          new Plan.Project(
              input,
              assignments.stream()
                  .map(each -> new Plan.Assignment(each.column(), f.apply(each.value())))
                  .toList());
      case Plan.Join j ->
          new Plan.Join(j.kind(), j.left(), j.right(), j.keys(), f.apply(j.condition()), j.mark());
      case Plan.Values(List<List<Expr>> rows, List<Column> outputs) ->
          new Plan.Values(rows.stream().map(row -> row.stream().map(f).toList()).toList(), outputs);
      case Plan.Generate g ->
          new Plan.Generate(
              g.input(),
              (Expr.Call) Exprs.mapChildren(g.call(), f),
              g.results(),
              g.ordinality(),
              g.outer());
      default -> node;
    };
  }
}
