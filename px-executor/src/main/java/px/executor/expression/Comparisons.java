package px.executor.expression;

import java.util.List;
import px.executor.vector.Batch;
import px.executor.vector.Bounds;
import px.executor.vector.Values;
import px.executor.vector.Vector;
import px.plan.Comparison;
import px.plan.Expr;
import px.plan.Kind;
import px.plan.value.Calendar;
import px.plan.value.Digits;

/** Conditions that compare two expressions. */
final class Comparisons {
  private final long[] scratch = new long[Batch.CAPACITY];

  private Comparisons() {}

  static boolean isDateAgainstTimestamp(Kind kind, Kind other) {
    return kind == Kind.DATE && other == Kind.TIMESTAMP;
  }

  static Condition condition(Expr.Compare compare, boolean wanted, Scope scope) {
    Comparison operator = wanted ? compare.operator() : compare.operator().negated();
    var test = new Expr.Compare(operator, compare.left(), compare.right());
    if (RangeCondition.leadingBounds(List.of(test)) == 1) {
      return RangeCondition.within(List.of(test), scope);
    }
    var equality = new Expr.Compare(Comparison.EQUAL, compare.left(), compare.right());
    if (operator == Comparison.NOT_EQUAL && RangeCondition.leadingBounds(List.of(equality)) == 1) {
      return RangeCondition.outside(equality, scope);
    }
    Evaluator left = comparable(test.left(), test.right().type().kind(), scope);
    Evaluator right = comparable(test.right(), test.left().type().kind(), scope);
    var comparisons = new Comparisons();
    return (batch, rows) ->
        comparisons.select(
            operator, left.evaluate(batch), right.evaluate(batch), batch.size(), rows);
  }

  /** An operand, in the family of the kind that it faces. */
  static Evaluator comparable(Expr operand, Kind other, Scope scope) {
    Evaluator value = scope.evaluator(operand);
    if (!isDateAgainstTimestamp(operand.type().kind(), other)) {
      return value;
    }
    var out = new Vector(Kind.TIMESTAMP);
    return (Batch batch) -> {
      Vector dates = value.evaluate(batch);
      long[] days = dates.words();
      long[] midnights = out.reset();
      for (int i = 0, count = batch.size(); i < count; i++) {
        midnights[i] = Calendar.comparableMidnight(days[i]);
      }
      out.addNulls(dates, batch.size());
      return out;
    };
  }

  private int select(Comparison operator, Vector a, Vector b, int count, int[] rows) {
    if (operator == Comparison.DISTINCT || operator == Comparison.NOT_DISTINCT) {
      return selectSame(operator == Comparison.NOT_DISTINCT, a, b, count, rows);
    }
    if (a.isCoded() || b.isCoded() || a.kind().isFloat()) {
      return selectValues(operator, a, b, count, rows);
    }
    int scale = Math.max(a.scale(), b.scale());
    long f = Digits.powerOfTen(scale - a.scale());
    long g = Digits.powerOfTen(scale - b.scale());
    if (!Bounds.fitsTimes(a, f, count) || !Bounds.fitsTimes(b, g, count)) {
      return selectValues(operator, a, b, count, rows);
    }
    long[] x = rescale(a, f, count);
    long[] y = rescale(b, g, count);
    int kept =
        switch (operator) {
          case LESS -> selectLess(x, y, 0, count, rows);
          case GREATER -> selectLess(y, x, 0, count, rows);
          case GREATER_OR_EQUAL -> selectLess(x, y, 1, count, rows);
          case LESS_OR_EQUAL -> selectLess(y, x, 1, count, rows);
          default -> selectDifferent(x, y, operator == Comparison.EQUAL ? 1 : 0, count, rows);
        };
    return RowLists.dropNulls(b, rows, RowLists.dropNulls(a, rows, kept));
  }

  /** Only the side with the smaller scale has a factor, so one buffer serves. */
  private long[] rescale(Vector vector, long factor, int count) {
    long[] words = vector.words();
    if (factor == 1) {
      return words;
    }
    for (int row = 0; row < count; row++) {
      scratch[row] = words[row] * factor;
    }
    return scratch;
  }

  /** Flags the rows first, in a loop that the compiler vectorises. */
  private int selectLess(long[] x, long[] y, int flip, int count, int[] rows) {
    long[] flags = scratch;
    for (int row = 0; row < count; row++) {
      long left = x[row];
      long right = y[row];
      // The sign of the difference, unless the signs differ and it may overflow.
      flags[row] = ((left & ~right) | (~(left ^ right) & (left - right))) >>> 63;
    }
    return RowLists.whereOdd(flags, flip, count, rows);
  }

  private int selectDifferent(long[] x, long[] y, int flip, int count, int[] rows) {
    long[] flags = scratch;
    for (int row = 0; row < count; row++) {
      flags[row] = ((x[row] - y[row]) | (y[row] - x[row])) >>> 63;
    }
    return RowLists.whereOdd(flags, flip, count, rows);
  }

  private static int selectSame(boolean wanted, Vector a, Vector b, int count, int[] rows) {
    int kept = 0;
    for (int row = 0; row < count; row++) {
      rows[kept] = row;
      kept += Values.same(a, row, b, row) == wanted ? 1 : 0;
    }
    return kept;
  }

  private static int selectValues(Comparison operator, Vector a, Vector b, int count, int[] rows) {
    int candidates = RowLists.dropNulls(b, rows, RowLists.whereNull(a, false, count, rows));
    boolean onlyEquality = a.kind() == Kind.TEXT && !operator.needsOrder();
    int kept = 0;
    for (int i = 0; i < candidates; i++) {
      int row = rows[i];
      int order = onlyEquality ? differ(a, b, row) : Values.compare(a, row, b, row);
      rows[kept] = row;
      kept += operator.holds(order) ? 1 : 0;
    }
    return kept;
  }

  private static int differ(Vector a, Vector b, int row) {
    return a.heap().sameBytes(a.code(row), b.heap(), b.code(row)) ? 0 : 1;
  }
}
