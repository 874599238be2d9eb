package px.optimizer.rewrite;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import px.optimizer.analysis.Failures;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.Plans;

/**
 * {@code (a.x = 1 AND b.y = 2) OR (a.x = 3 AND b.y = 4)} implies {@code a.x = 1 OR a.x = 3}, which
 * can filter {@code a} before the join. The original stays. Terms that can fail are left out.
 */
final class ImpliedOr {
  private ImpliedOr() {}

  /** What these conditions imply in terms that are all usable. */
  static List<Expr> where(Predicate<Expr> usable, List<Expr> conditions) {
    List<Expr> implied = new ArrayList<>();
    for (Expr condition : conditions) {
      Expr weaker = condition instanceof Expr.Or ? weaken(condition, usable) : Exprs.TRUE;
      implied.addAll(Exprs.conjuncts(Simplify.apply(weaker)));
    }
    return implied;
  }

  private static Expr weaken(Expr condition, Predicate<Expr> usable) {
    return switch (condition) {
      case Expr.And(List<Expr> terms) -> Exprs.and(Plans.map(terms, term -> weaken(term, usable)));
      case Expr.Or(List<Expr> branches) -> {
        List<Expr> weaker = Plans.map(branches, branch -> weaken(branch, usable));
        yield weaker.contains(Exprs.TRUE) ? Exprs.TRUE : Exprs.or(weaker);
      }
      default -> usable.test(condition) && !Failures.canFail(condition) ? condition : Exprs.TRUE;
    };
  }
}
