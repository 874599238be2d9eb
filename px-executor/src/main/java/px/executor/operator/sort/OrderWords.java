package px.executor.operator.sort;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import px.executor.run.Replica;
import px.executor.vector.StringSort;
import px.executor.vector.Values;
import px.executor.vector.Vector;
import px.plan.Kind;
import px.plan.Type;
import px.plan.value.Numeric;

/** Turns values of any type into words that order as they do. A NULL's word means nothing. */
final class OrderWords {
  private OrderWords() {}

  /** It may overwrite the vector's words. */
  static long[] of(Type type, Vector values, int count, Replica replica) {
    long[] words = values.words();
    if (!type.ordersNatively()) {
      return replica.ranks(type, values, count);
    }
    if (values.kind().isFloat()) {
      Arrays.setAll(words, row -> Values.floatOrder(words[row]));
    } else if (values.isCoded()) {
      rankCodes(values, count);
    }
    return words;
  }

  private static void rankCodes(Vector values, int count) {
    int entries = values.heap().size();
    if (entries < count) {
      var each = new Vector(values.kind(), entries);
      each.setHeap(values.heap());
      Arrays.setAll(each.words(), code -> code);
      rankCodes(each, entries);
      for (int row = 0; row < count; row++) {
        values.words()[row] = values.isNull(row) ? 0 : each.words()[values.code(row)];
      }
      return;
    }
    int[] rows = IntStream.range(0, count).filter(row -> !values.isNull(row)).toArray();
    boolean[] sameAsPrevious = new boolean[rows.length];
    if (values.kind() == Kind.NUMERIC) {
      Numeric[] numbers = new Numeric[count];
      IntStream.of(rows).forEach(row -> numbers[row] = values.numeric(row));
      sortByComparing(rows, Comparator.comparing(row -> numbers[row]), sameAsPrevious);
    } else if (values.kind() == Kind.INTERVAL) {
      sortByComparing(rows, (a, b) -> Values.compare(values, a, values, b), sameAsPrevious);
    } else {
      StringSort.sort(values, rows, sameAsPrevious);
    }
    long rank = 0;
    for (int at = 0; at < rows.length; at++) {
      rank += sameAsPrevious[at] ? 0 : 1;
      values.words()[rows[at]] = rank;
    }
  }

  private static void sortByComparing(
      int[] rows, Comparator<Integer> order, boolean[] sameAsPrevious) {
    List<Integer> sorted = IntStream.of(rows).boxed().sorted(order).toList();
    for (int at = 0; at < rows.length; at++) {
      rows[at] = sorted.get(at);
      sameAsPrevious[at] = at > 0 && order.compare(rows[at - 1], rows[at]) == 0;
    }
  }
}
