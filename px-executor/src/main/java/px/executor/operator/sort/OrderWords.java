package px.executor.operator.sort;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.stream.IntStream;
import px.executor.run.Replica;
import px.executor.vector.Heap;
import px.executor.vector.Values;
import px.executor.vector.Vector;
import px.plan.Kind;
import px.plan.Type;
import px.plan.value.Numeric;

/** Turns values of any type into words that order as they do. A NULL's word means nothing. */
final class OrderWords {
  private static final int CHUNK_BYTES = 7;
  private static final VarHandle WORD =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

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
      sortStrings(values, rows, sameAsPrevious);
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

  /** Strings that agree in their first {@code depth} bytes. */
  private record Run(int from, int to, int depth) {}

  private static void sortStrings(Vector values, int[] rows, boolean[] sameAsPrevious) {
    long[] chunks = new long[rows.length];
    var radix = new RadixSort(chunks, rows);
    Deque<Run> runs = new ArrayDeque<>(List.of(new Run(0, rows.length, 0)));
    while (!runs.isEmpty()) {
      Run run = runs.pop();
      for (int at = run.from; at < run.to; at++) {
        chunks[at] = chunk(values, values.code(rows[at]), run.depth);
      }
      radix.sort(run.from, run.to);
      int start = run.from;
      for (int end = start + 1; end <= run.to; end++) {
        if (end < run.to && chunks[end] == chunks[start]) {
          continue;
        }
        if (end - start > 1 && (chunks[start] & 0xff) > CHUNK_BYTES) {
          runs.push(new Run(start, end, run.depth + CHUNK_BYTES));
        } else {
          Arrays.fill(sameAsPrevious, start + 1, end, true);
        }
        start = end;
      }
    }
  }

  /** Seven bytes of a string, then how many it has left, up to eight. */
  private static long chunk(Vector values, int code, int depth) {
    Heap heap = values.heap();
    int at = heap.start(code) + depth;
    int left = Math.min(CHUNK_BYTES + 1, Values.significantEnd(values.kind(), heap, code) - at);
    long bytes = (long) WORD.get(heap.bytes(), at) & ~(-1L >>> (8 * Math.min(left, CHUNK_BYTES)));
    return (bytes | left) ^ Long.MIN_VALUE;
  }
}
