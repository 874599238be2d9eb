package px.optimizer.rewrite;

import java.util.ArrayList;
import java.util.List;
import px.optimizer.analysis.Constants;
import px.optimizer.analysis.Nulls;
import px.plan.Column;
import px.plan.Comparison;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.Kind;
import px.plan.Plans;
import px.plan.Type;

/**
 * Puts an expression in the form that the other rules look for: constants on the right, NOT at the
 * leaves, and no branch that constants have decided. All of it holds in three-valued logic.
 */
final class Simplify {
  private Simplify() {}

  static Expr apply(Expr expr) {
    return expr instanceof Column ? expr : Exprs.rewrite(expr, Simplify::node);
  }

  private static Expr node(Expr expr) {
    return switch (expr) {
      case Expr.And(List<Expr> terms) ->
          terms.contains(Exprs.FALSE) ? Exprs.FALSE : Exprs.and(terms);
      case Expr.Or(List<Expr> terms) ->
          terms.contains(Exprs.TRUE) ? Exprs.TRUE : FactorOr.apply(Exprs.or(terms));
      case Expr.Not(Expr operand) -> negate(operand);
      case Expr.IsNull(Expr.Const constant) -> truth(constant.text() == null);
      case Expr.Compare compare -> compare(compare);
      case Expr.InList(Expr.Const value, List<Expr.Const> constants) -> {
        List<Expr> tests =
            Plans.map(constants, c -> compare(new Expr.Compare(Comparison.EQUAL, value, c)));
        yield tests.stream().allMatch(Expr.Const.class::isInstance)
            ? node(new Expr.Or(tests))
            : expr;
      }
      case Expr.Relabel(Expr.Const constant, Type type)
          when constant.type().kind() == type.kind() && type.kind() != Kind.OPAQUE ->
          new Expr.Const(type, constant.text());
      case Expr.Case c -> branches(c);
      default -> expr;
    };
  }

  private static Expr negate(Expr operand) {
    return switch (operand) {
      case Expr.Const constant ->
          constant.text() == null ? constant : truth(!constant.equals(Exprs.TRUE));
      case Expr.Not(Expr inner) -> inner;
      // Only btree equality is sure to have a negator that PostgreSQL knows by the usual name.
      case Expr.Compare c when c.left().type().kind() != Kind.OPAQUE ->
          new Expr.Compare(c.operator().negated(), c.left(), c.right());
      case Expr.And(List<Expr> terms) -> Exprs.or(Plans.map(terms, Simplify::negate));
      case Expr.Or(List<Expr> terms) -> Exprs.and(Plans.map(terms, Simplify::negate));
      default -> new Expr.Not(operand);
    };
  }

  private static Expr compare(Expr.Compare compare) {
    Comparison operator = compare.operator();
    if (!Nulls.treatsNullAsValue(operator) && (isNull(compare.left()) || isNull(compare.right()))) {
      return Exprs.nullOf(Type.BOOL);
    } else if (!(compare.left() instanceof Expr.Const left)) {
      return compare;
    } else if (!(compare.right() instanceof Expr.Const right)) {
      return new Expr.Compare(operator.flipped(), /* left= */ compare.right(), /* right= */ left);
    } else if (isNull(left) || isNull(right)) {
      return truth((isNull(left) == isNull(right)) == (operator == Comparison.NOT_DISTINCT));
    } else {
      return Constants.test(operator, left, right).map(Simplify::truth).orElse(compare);
    }
  }

  private static Expr branches(Expr.Case original) {
    List<Expr.When> open = new ArrayList<>();
    Expr otherwise = original.otherwise();
    for (Expr.When when : original.whens()) {
      if (when.condition().equals(Exprs.TRUE)) {
        otherwise = when.result();
        break;
      } else if (!(when.condition() instanceof Expr.Const)) {
        open.add(when);
      }
    }
    if (!open.isEmpty()) {
      return new Expr.Case(open, otherwise, original.type());
    }
    return otherwise.type().equals(original.type()) ? otherwise : original;
  }

  private static boolean isNull(Expr expr) {
    return expr instanceof Expr.Const constant && constant.text() == null;
  }

  private static Expr truth(boolean value) {
    return value ? Exprs.TRUE : Exprs.FALSE;
  }
}
