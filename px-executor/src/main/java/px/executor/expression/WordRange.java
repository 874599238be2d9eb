package px.executor.expression;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import px.executor.vector.Values;
import px.plan.Comparison;
import px.plan.Expr;
import px.plan.Kind;
import px.plan.value.Calendar;
import px.plan.value.Literals;
import px.plan.value.Numeric;

/**
 * The words, from low to high inclusive, that pass some comparisons with constants; none if low is
 * the greater. For a float these are the words of {@link Values#floatOrder}.
 */
public record WordRange(long low, long high) {
  private static final BigDecimal LOWEST = BigDecimal.valueOf(Long.MIN_VALUE);
  private static final BigDecimal HIGHEST = BigDecimal.valueOf(Long.MAX_VALUE);

  /** The term with its constant on the right, if it confines the other side's word to a range. */
  public static Expr.@Nullable Compare asBound(Expr term) {
    if (!(term instanceof Expr.Compare(Comparison operator, Expr left, Expr right))
        || !(operator.needsOrder() || operator == Comparison.EQUAL)
        || left.type().kind().isBytes()) {
      return null;
    }
    if (right instanceof Expr.Const constant) {
      return isFinite(constant) ? new Expr.Compare(operator, left, right) : null;
    }
    return left instanceof Expr.Const constant && isFinite(constant)
        ? new Expr.Compare(operator.flipped(), right, left)
        : null;
  }

  private static boolean isFinite(Expr.Const constant) {
    String text = constant.text();
    return text != null && !text.endsWith("nfinity") && !text.equals("NaN");
  }

  /** Of results of {@link #asBound} that have one left side, whose words have that scale. */
  public static WordRange of(List<Expr.Compare> bounds, int scale) {
    BigDecimal from = LOWEST;
    BigDecimal to = HIGHEST;
    for (Expr.Compare bound : bounds) {
      BigDecimal exact = asWord((Expr.Const) bound.right(), bound.left().type().kind(), scale);
      BigDecimal floor = exact.setScale(0, RoundingMode.FLOOR);
      BigDecimal ceiling = exact.setScale(0, RoundingMode.CEILING);
      switch (bound.operator()) {
        case LESS -> to = to.min(ceiling.subtract(BigDecimal.ONE));
        case LESS_OR_EQUAL -> to = to.min(floor);
        case GREATER -> from = from.max(floor.add(BigDecimal.ONE));
        case GREATER_OR_EQUAL -> from = from.max(ceiling);
        default -> {
          from = from.max(ceiling);
          to = to.min(floor);
        }
      }
    }
    return from.compareTo(to) > 0
        ? new WordRange(1, 0)
        : new WordRange(from.longValue(), to.longValue());
  }

  /** Where the constant falls among the words of the kind, which may be between two. */
  private static BigDecimal asWord(Expr.Const constant, Kind kind, int scale) {
    String text = Objects.requireNonNull(constant.text());
    if (kind == Kind.NUMERIC) {
      return Numeric.parse(text).value().movePointRight(scale);
    }
    long word = Literals.word(constant.type(), text);
    if (Comparisons.isDateAgainstTimestamp(kind, constant.type().kind())) {
      return BigDecimal.valueOf(
          10 * Calendar.dateOf(word) + (Calendar.timeOf(word) > 0 ? 5 : 0), 1);
    }
    if (Comparisons.isDateAgainstTimestamp(constant.type().kind(), kind)) {
      return BigDecimal.valueOf(Calendar.comparableMidnight(word));
    }
    return BigDecimal.valueOf(kind.isFloat() ? Values.floatOrder(word) : word);
  }
}
