package px.executor.scan;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import px.executor.vector.Values;
import px.plan.Column;
import px.plan.Comparison;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.Kind;
import px.plan.value.Literals;
import px.plan.value.Numeric;

/** Comparisons of one column with constants, which together keep an interval of its words. */
record Range(Column column, List<Bound> bounds) {
  private static final BigDecimal MICROS_PER_DAY = BigDecimal.valueOf(86_400_000_000L);
  private static final int DIGITS_OF_A_DAY = 12;
  private static final BigDecimal LOWEST = BigDecimal.valueOf(Long.MIN_VALUE);
  private static final BigDecimal HIGHEST = BigDecimal.valueOf(Long.MAX_VALUE);

  /**
   * One comparison, with the column on the left.
   *
   * @param value the constant, in the column's units
   */
  record Bound(Comparison operator, Expr.Const constant, BigDecimal value) {}

  /** The words from low to high, inclusive; none if low is the greater. */
  record Words(long low, long high) {}

  static Optional<Range> of(Expr term) {
    return switch (term) {
      case Expr.Compare(Comparison operator, Column column, Expr.Const constant) ->
          of(column, operator, constant);
      case Expr.Compare(Comparison operator, Expr.Const constant, Column column) ->
          of(column, operator.flipped(), constant);
      default -> Optional.empty();
    };
  }

  private static Optional<Range> of(Column column, Comparison operator, Expr.Const constant) {
    if (operator != Comparison.EQUAL && !operator.needsOrder()) {
      return Optional.empty();
    }
    return valueOf(column.type().kind(), constant)
        .map(value -> new Range(column, List.of(new Bound(operator, constant, value))));
  }

  private static Optional<BigDecimal> valueOf(Kind kind, Expr.Const constant) {
    String text = constant.text();
    Kind own = constant.type().kind();
    if (text == null) {
      return Optional.empty();
    } else if (kind == Kind.NUMERIC && own == Kind.NUMERIC) {
      return Optional.of(Numeric.parse(text)).filter(Numeric::isFinite).map(Numeric::value);
    } else if (Values.isPlainWord(kind) && kind.sameFamily(own)) {
      return Optional.of(BigDecimal.valueOf(Literals.word(constant.type(), text)));
    } else if (kind == Kind.DATE && own == Kind.TIMESTAMP && !text.endsWith("infinity")) {
      BigDecimal micros = BigDecimal.valueOf(Literals.word(constant.type(), text));
      return Optional.of(micros.divide(MICROS_PER_DAY, DIGITS_OF_A_DAY, RoundingMode.FLOOR));
    }
    return Optional.empty();
  }

  Range and(Range other) {
    return new Range(column, Stream.concat(bounds.stream(), other.bounds.stream()).toList());
  }

  Expr condition() {
    List<Expr> terms = new ArrayList<>();
    bounds.forEach(bound -> terms.add(new Expr.Compare(bound.operator, column, bound.constant)));
    return Exprs.and(terms);
  }

  /** For words that are the column's values times ten to the scale. */
  Words words(int scale) {
    BigDecimal low = LOWEST;
    BigDecimal high = HIGHEST;
    for (Bound bound : bounds) {
      BigDecimal value = bound.value.movePointRight(scale);
      BigDecimal floor = value.setScale(0, RoundingMode.FLOOR);
      BigDecimal ceiling = value.setScale(0, RoundingMode.CEILING);
      switch (bound.operator) {
        case LESS -> high = high.min(ceiling.subtract(BigDecimal.ONE));
        case LESS_OR_EQUAL -> high = high.min(floor);
        case GREATER -> low = low.max(floor.add(BigDecimal.ONE));
        case GREATER_OR_EQUAL -> low = low.max(ceiling);
        default -> {
          low = low.max(ceiling);
          high = high.min(floor);
        }
      }
    }
    return low.compareTo(high) > 0 ? new Words(1, 0) : new Words(low.longValue(), high.longValue());
  }
}
