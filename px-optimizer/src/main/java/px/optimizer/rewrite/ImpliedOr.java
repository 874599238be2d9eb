package px.optimizer.rewrite;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import px.optimizer.analysis.Failures;
import px.plan.Column;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.Plans;

/**
 * {@code (a.x = 1 AND b.y = 2) OR (a.x = 3 AND b.y = 4)} implies {@code a.x = 1 OR a.x = 3}, which
 * can filter {@code a} before the join. The original stays. Terms that can fail are left out.
 */
final class ImpliedOr {
  private ImpliedOr() {}

  /** What these conditions imply about these columns alone. */
  static List<Expr> on(Set<Column> columns, List<Expr> conditions) {
    List<Expr> implied = new ArrayList<>();
    for (Expr condition : conditions) {
      Expr weaker = condition instanceof Expr.Or ? weaken(condition, columns) : Exprs.TRUE;
      implied.addAll(Exprs.conjuncts(Simplify.apply(weaker)));
    }
    return implied;
  }

  private static Expr weaken(Expr condition, Set<Column> columns) {
    return switch (condition) {
      case Expr.And(List<Expr> terms) -> Exprs.and(Plans.map(terms, term -> weaken(term, columns)));
      case Expr.Or(List<Expr> branches) -> {
        List<Expr> weaker = Plans.map(branches, branch -> weaken(branch, columns));
        yield weaker.contains(Exprs.TRUE) ? Exprs.TRUE : Exprs.or(weaker);
      }
      default ->
          Exprs.usesOnly(condition, columns) && !Failures.canFail(condition)
              ? condition
              : Exprs.TRUE;
    };
  }
}
