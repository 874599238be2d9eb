package px.optimizer.analysis;

import java.util.Collection;
import java.util.List;
import px.plan.Column;
import px.plan.Comparison;
import px.plan.Expr;
import px.plan.Exprs;

/** How expressions treat NULL. */
public final class Nulls {
  private Nulls() {}

  /** Whether the expression is NULL whenever all of these columns are. */
  public static boolean propagates(Expr expr, Collection<Column> nulls) {
    return switch (expr) {
      case Column column -> nulls.contains(column);
      case Expr.Const constant -> constant.text() == null;
      case Expr.Call call -> call.routine().strict() && anyPropagates(call.arguments(), nulls);
      case Expr.Compare compare ->
          !treatsNullAsValue(compare.operator()) && anyPropagates(Exprs.children(expr), nulls);
      case Expr.InList in -> !in.constants().isEmpty() && propagates(in.value(), nulls);
      case Expr.Not _, Expr.Relabel _, Expr.Convert _ -> anyPropagates(Exprs.children(expr), nulls);
      case Expr.Variance variance -> propagates(variance.sum(), nulls);
      case Expr.And _, Expr.Or _, Expr.Coalesce _, Expr.Extreme _ ->
          Exprs.children(expr).stream().allMatch(child -> propagates(child, nulls));
      case Expr.Case c ->
          propagates(c.otherwise(), nulls)
              && c.whens().stream()
                  .allMatch(
                      when -> rejects(when.condition(), nulls) || propagates(when.result(), nulls));
      case Expr.IsNull _, Expr.Raise _, Expr.Sql _, Expr.Subquery _ -> false;
    };
  }

  /** Whether the condition is never true when all of these columns are NULL. */
  public static boolean rejects(Expr condition, Collection<Column> nulls) {
    return switch (condition) {
      case Expr.And(List<Expr> terms) -> terms.stream().anyMatch(term -> rejects(term, nulls));
      case Expr.Or(List<Expr> terms) -> terms.stream().allMatch(term -> rejects(term, nulls));
      case Expr.Not(Expr.IsNull(Expr operand)) -> propagates(operand, nulls);
      default -> propagates(condition, nulls);
    };
  }

  public static boolean treatsNullAsValue(Comparison comparison) {
    return comparison == Comparison.DISTINCT || comparison == Comparison.NOT_DISTINCT;
  }

  private static boolean anyPropagates(List<Expr> exprs, Collection<Column> nulls) {
    for (Expr expr : exprs) {
      if (propagates(expr, nulls)) {
        return true;
      }
    }
    return false;
  }
}
