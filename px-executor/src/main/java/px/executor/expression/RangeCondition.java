package px.executor.expression;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import px.executor.output.Constants;
import px.executor.vector.Batch;
import px.executor.vector.Values;
import px.executor.vector.Vector;
import px.plan.Comparison;
import px.plan.Expr;
import px.plan.Kind;
import px.plan.value.Calendar;

/**
 * One or more comparisons of an expression with constants, as a single test of whether each word
 * lies in a range. The vector's own bounds often settle a whole batch.
 */
final class RangeCondition implements Condition {
  private static final BigDecimal LOWEST = BigDecimal.valueOf(Long.MIN_VALUE);
  private static final BigDecimal HIGHEST = BigDecimal.valueOf(Long.MAX_VALUE);

  private final Evaluator operand;
  private final List<Limit> limits;
  private final boolean inside;
  private long[] floatOrders = new long[0];

  // The range, in words of that scale.
  private int scale = -1;
  private long low;
  private long high;

  private record Limit(Comparison operator, Vector constant) {}

  private RangeCondition(List<? extends Expr> terms, boolean inside, Scope scope) {
    List<Expr.Compare> bounds =
        terms.stream().map(term -> Objects.requireNonNull(asBound(term))).toList();
    this.operand = scope.evaluator(bounds.getFirst().left());
    this.limits =
        bounds.stream()
            .map(b -> new Limit(b.operator(), Constants.toVector((Expr.Const) b.right())))
            .toList();
    this.inside = inside;
  }

  static Condition within(List<? extends Expr> terms, Scope scope) {
    return new RangeCondition(terms, true, scope);
  }

  static Condition outside(Expr.Compare term, Scope scope) {
    return new RangeCondition(List.of(term), false, scope);
  }

  /** How many of the first terms compare one and the same expression with a constant. */
  static int leadingBounds(List<? extends Expr> terms) {
    Expr.Compare first = asBound(terms.getFirst());
    int count = 0;
    for (Expr term : terms) {
      Expr.Compare bound = asBound(term);
      if (first == null || bound == null || !bound.left().equals(first.left())) {
        break;
      }
      count++;
    }
    return count;
  }

  /** The term with its constant on the right, if it confines a word to a range. */
  private static Expr.@Nullable Compare asBound(Expr term) {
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

  @Override
  public int select(Batch batch, int[] rows) {
    Vector vector = operand.evaluate(batch);
    int count = batch.size();
    if (vector.isCoded()) {
      return selectWide(vector, count, rows);
    }
    if (vector.scale() != scale) {
      computeRange(vector.kind(), vector.scale());
    }
    int kept =
        vector.kind().isFloat()
            ? select(floatOrders(vector, count), Long.MIN_VALUE, Long.MAX_VALUE, count, rows)
            : select(vector.words(), vector.min(), vector.max(), count, rows);
    return Rows.dropNulls(vector, rows, kept);
  }

  private int select(long[] words, long min, long max, int count, int[] rows) {
    boolean none = low > high || low > max || high < min;
    if (none || (low <= min && max <= high)) {
      return none == inside ? 0 : Rows.all(count, rows);
    }
    int flip = inside ? 1 : 0;
    // The loop needs a span that is not negative: a range that is too wide has a narrow complement.
    return high - low >= 0
        ? selectOutside(words, low, high - low, flip, count, rows)
        : selectOutside(words, high + 1, low - high - 2, flip ^ 1, count, rows);
  }

  private static int selectOutside(
      long[] words, long from, long span, int flip, int count, int[] rows) {
    int kept = 0;
    for (int row = 0; row < count; row++) {
      long distance = words[row] - from;
      rows[kept] = row;
      kept += (int) ((distance | (span - distance)) >>> 63) ^ flip;
    }
    return kept;
  }

  private long[] floatOrders(Vector vector, int count) {
    if (floatOrders.length == 0) {
      floatOrders = new long[Batch.CAPACITY];
    }
    long[] words = vector.words();
    for (int row = 0; row < count; row++) {
      floatOrders[row] = Values.floatOrder(words[row]);
    }
    return floatOrders;
  }

  private int selectWide(Vector vector, int count, int[] rows) {
    int kept = 0;
    for (int row = 0; row < count; row++) {
      if (!vector.isNull(row)) {
        boolean holds = true;
        for (Limit limit : limits) {
          holds &= limit.operator().holds(Values.compare(vector, row, limit.constant(), 0));
        }
        rows[kept] = row;
        kept += holds == inside ? 1 : 0;
      }
    }
    return kept;
  }

  private void computeRange(Kind kind, int wordScale) {
    BigDecimal from = LOWEST;
    BigDecimal to = HIGHEST;
    for (Limit limit : limits) {
      BigDecimal exact = asWord(limit.constant(), kind, wordScale);
      BigDecimal floor = exact.setScale(0, RoundingMode.FLOOR);
      BigDecimal ceiling = exact.setScale(0, RoundingMode.CEILING);
      switch (limit.operator()) {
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
    boolean empty = from.compareTo(to) > 0;
    low = empty ? 1 : from.longValue();
    high = empty ? 0 : to.longValue();
    scale = wordScale;
  }

  /** Where the constant falls among the operand's words, which may be between two. */
  private static BigDecimal asWord(Vector constant, Kind kind, int wordScale) {
    long word = constant.words()[0];
    if (kind == Kind.NUMERIC) {
      return constant.numeric(0).value().movePointRight(wordScale);
    }
    if (Comparisons.isDateAgainstTimestamp(kind, constant.kind())) {
      return BigDecimal.valueOf(
          10 * Calendar.dateOf(word) + (Calendar.timeOf(word) > 0 ? 5 : 0), 1);
    }
    if (Comparisons.isDateAgainstTimestamp(constant.kind(), kind)) {
      return BigDecimal.valueOf(Calendar.comparableMidnight(word));
    }
    return BigDecimal.valueOf(kind.isFloat() ? Values.floatOrder(word) : word);
  }
}
