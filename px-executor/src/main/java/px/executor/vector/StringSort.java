package px.executor.vector;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;

/** Sorts byte strings by their bytes, a few at a time. */
public final class StringSort {
  private static final int CHUNK_BYTES = 7;
  private static final VarHandle WORD =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  /** Strings that agree in their first {@code depth} bytes. */
  private record Run(int from, int to, int depth) {}

  private StringSort() {}

  /** Orders the rows, none of which is NULL, and marks each place that repeats the one before. */
  public static void sort(Vector values, int[] rows, boolean[] sameAsPrevious) {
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
