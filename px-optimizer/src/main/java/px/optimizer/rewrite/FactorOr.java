package px.optimizer.rewrite;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import px.optimizer.analysis.Failures;
import px.plan.Comparison;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.Plans;

/**
 * {@code (a AND b) OR (a AND c)} becomes {@code a AND (b OR c)}, so that {@code a} can be a join's
 * key or reach a scan. A term that can fail stays, since {@code b} may be its guard. Equalities of
 * one value with constants become a list.
 */
final class FactorOr {
  private FactorOr() {}

  static Expr apply(Expr expr) {
    if (!(expr instanceof Expr.Or(List<Expr> branches))) {
      return expr;
    }
    List<List<Expr>> terms = Plans.map(branches, Exprs::conjuncts);
    List<Expr> common = new ArrayList<>(terms.getFirst());
    terms.forEach(common::retainAll);
    common.removeIf(term -> Failures.canFail(term) && !term.equals(terms.getFirst().getFirst()));
    if (common.isEmpty()) {
      return asList(branches).orElse(expr);
    }
    List<Expr> rest =
        Plans.map(
            terms, branch -> Exprs.and(branch.stream().filter(t -> !common.contains(t)).toList()));
    if (!rest.contains(Exprs.TRUE)) {
      common.add(asList(rest).orElse(Exprs.or(rest)));
    }
    return Exprs.and(common);
  }

  private static Optional<Expr> asList(List<Expr> branches) {
    Set<Expr> values = new HashSet<>();
    Set<Expr.Const> constants = new LinkedHashSet<>();
    for (Expr branch : branches) {
      if (branch instanceof Expr.Compare(Comparison operator, Expr value, Expr.Const constant)
          && operator == Comparison.EQUAL) {
        values.add(value);
        constants.add(constant);
      } else if (branch instanceof Expr.InList in) {
        values.add(in.value());
        constants.addAll(in.constants());
      } else {
        return Optional.empty();
      }
    }
    Expr value = values.iterator().next();
    boolean uniform =
        values.size() == 1
            && value.type().equatesNatively()
            && constants.stream()
                .allMatch(constant -> constant.type().kind() == value.type().kind());
    return uniform ? Optional.of(new Expr.InList(value, List.copyOf(constants))) : Optional.empty();
  }
}
