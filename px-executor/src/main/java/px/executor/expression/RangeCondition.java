package px.executor.expression;

import java.util.List;
import java.util.Objects;
import px.executor.vector.Batch;
import px.executor.vector.Constants;
import px.executor.vector.Values;
import px.executor.vector.Vector;
import px.plan.Expr;

/**
 * One or more comparisons of an expression with constants, as a single test of whether each word
 * lies in a range. The vector's own bounds often settle a whole batch.
 */
final class RangeCondition implements Condition {
  private final Evaluator operand;
  private final List<Expr.Compare> bounds;
  private final boolean inside;
  private long[] floatOrders = new long[0];

  // The range, in words of that scale.
  private int scale = -1;
  private WordRange range = new WordRange(1, 0);

  private RangeCondition(List<? extends Expr> terms, boolean inside, Scope scope) {
    this.bounds =
        terms.stream().map(term -> Objects.requireNonNull(WordRange.asBound(term))).toList();
    this.operand = scope.evaluator(bounds.getFirst().left());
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
    Expr.Compare first = WordRange.asBound(terms.getFirst());
    int count = 0;
    for (Expr term : terms) {
      Expr.Compare bound = WordRange.asBound(term);
      if (first == null || bound == null || !bound.left().equals(first.left())) {
        break;
      }
      count++;
    }
    return count;
  }

  @Override
  public int select(Batch batch, int[] rows) {
    Vector vector = operand.evaluate(batch);
    int count = batch.size();
    if (vector.isCoded()) {
      return selectWide(vector, count, rows);
    }
    if (vector.scale() != scale) {
      scale = vector.scale();
      range = WordRange.of(bounds, scale);
    }
    int kept =
        vector.kind().isFloat()
            ? select(floatOrders(vector, count), Long.MIN_VALUE, Long.MAX_VALUE, count, rows)
            : select(vector.words(), vector.min(), vector.max(), count, rows);
    return RowLists.dropNulls(vector, rows, kept);
  }

  private int select(long[] words, long min, long max, int count, int[] rows) {
    long low = range.low();
    long high = range.high();
    boolean none = low > high || low > max || high < min;
    if (none || (low <= min && max <= high)) {
      return none == inside ? 0 : RowLists.all(count, rows);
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
    List<Vector> constants =
        bounds.stream().map(bound -> Constants.toVector((Expr.Const) bound.right())).toList();
    int kept = 0;
    for (int row = 0; row < count; row++) {
      if (!vector.isNull(row)) {
        boolean holds = true;
        for (int i = 0; i < constants.size(); i++) {
          holds &= bounds.get(i).operator().holds(Values.compare(vector, row, constants.get(i), 0));
        }
        rows[kept] = row;
        kept += holds == inside ? 1 : 0;
      }
    }
    return kept;
  }
}
