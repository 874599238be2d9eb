package px.optimizer.analysis;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import px.plan.Column;
import px.plan.Comparison;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.Plan;
import px.plan.Type;

/**
 * A condition {@code left = right} that the engine can decide by hashing each side.
 *
 * @param nullsEqual it is {@code IS NOT DISTINCT FROM}
 */
public record Equality(Expr left, Expr right, boolean nullsEqual) {
  public static Optional<Equality> of(Expr condition) {
    if (condition instanceof Expr.Compare(Comparison operator, Expr left, Expr right)
        && (operator == Comparison.EQUAL || operator == Comparison.NOT_DISTINCT)
        && left.type().kind().sameFamily(right.type().kind())
        && left.type().equatesNatively()
        && right.type().equatesNatively()) {
      return Optional.of(new Equality(plain(left), plain(right), operator != Comparison.EQUAL));
    }
    return Optional.empty();
  }

  /** The equality, turned so that its right side alone uses these columns, and only these. */
  public static Optional<Equality> against(Expr condition, Collection<Column> rightColumns) {
    return of(condition)
        .map(equality -> Exprs.usesAny(equality.left, rightColumns) ? equality.flipped() : equality)
        .filter(equality ->
            !Exprs.usesAny(equality.left, rightColumns)
                && Exprs.usesAny(equality.right, rightColumns)
                && Exprs.usesOnly(equality.right, rightColumns)
                && !Exprs.columns(equality.left).isEmpty());
  }

  /** The pairs of columns that a join's keys and condition make equal, in no particular order. */
  public static List<Plan.JoinKey> columnPairs(Plan.Join join) {
    List<Plan.JoinKey> pairs = new ArrayList<>(join.keys());
    for (Expr term : Exprs.conjuncts(join.condition())) {
      if (of(term).orElse(null)
          instanceof Equality(Column left, Column right, boolean nullsEqual)) {
        pairs.add(new Plan.JoinKey(left, right, nullsEqual));
      }
    }
    return pairs;
  }

  /** The expression without the relabelings that leave its equality as it is. */
  public static Expr plain(Expr expr) {
    if (expr instanceof Expr.Relabel(Expr operand, Type type)
        && operand.type().kind() == type.kind()
        && operand.type().equatesNatively()
        && type.equatesNatively()) {
      return plain(operand);
    }
    return expr;
  }

  public Equality flipped() {
    return new Equality(/* left= */ right, /* right= */ left, nullsEqual);
  }

  /** The same test of other sides. */
  public Expr between(Expr first, Expr second) {
    return new Expr.Compare(nullsEqual ? Comparison.NOT_DISTINCT : Comparison.EQUAL, first, second);
  }
}
