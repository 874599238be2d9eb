package px.optimizer.bind;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import px.plan.Comparison;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.Type;

/** Removes from one node what its constants decide, and labels that change nothing. */
final class Simplifier {
  private Simplifier() {}

  static Expr simplify(Expr expr) {
    return switch (expr) {
      case Expr.And(List<Expr> terms) ->
          terms.contains(Exprs.FALSE) ? Exprs.FALSE : Exprs.and(terms);
      case Expr.Or(List<Expr> terms) -> or(terms);
      case Expr.Relabel(Expr operand, Type type) -> relabel(operand, type);
      case Expr.Compare(Comparison operator, Expr left, Expr right) ->
          new Expr.Compare(operator, compared(left), compared(right));
      case Expr.InList(Expr value, List<Expr.Const> constants) ->
          new Expr.InList(compared(value), constants);
      default -> expr;
    };
  }

  private static Expr or(List<Expr> terms) {
    List<Expr> open =
        terms.stream()
            .flatMap(term -> term instanceof Expr.Or or ? or.terms().stream() : Stream.of(term))
            .filter(term -> !term.equals(Exprs.FALSE))
            .toList();
    if (open.contains(Exprs.TRUE)) {
      return Exprs.TRUE;
    }
    return switch (open.size()) {
      case 0 -> Exprs.FALSE;
      case 1 -> open.getFirst();
      default -> new Expr.Or(open);
    };
  }

  private static Expr relabel(Expr operand, Type type) {
    Expr value =
        operand instanceof Expr.Relabel inner && inner.type().oid() == type.oid()
            ? inner.operand()
            : operand;
    return value.type().equals(type) ? value : new Expr.Relabel(value, type);
  }

  /** A {@code varchar} compares as the text that it is, and unlabelled it can be a join's key. */
  private static Expr compared(Expr side) {
    return side instanceof Expr.Relabel(Expr operand, Type type)
            && type.oid() == Oids.TEXT
            && operand.type().oid() == Oids.VARCHAR
            && Objects.equals(type.collation(), operand.type().collation())
        ? operand
        : side;
  }
}
