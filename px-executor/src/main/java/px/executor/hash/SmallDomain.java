package px.executor.hash;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import px.executor.vector.Batch;
import px.executor.vector.Heap;
import px.executor.vector.Vector;

/**
 * Remembers the ids of keys whose columns can take few values together, such as dictionary codes or
 * a narrow range of integers, under the position that the values have in that domain.
 */
final class SmallDomain {
  private static final int MAX_SIZE = 1 << 14;

  private final @Nullable Heap[] heaps;
  private final long[] mins;
  private final long[] spans;
  private final int[] scales;
  private final int[] positions = new int[Batch.CAPACITY];

  /** Ids plus one. */
  private int[] known = new int[0];

  SmallDomain(int width) {
    heaps = new Heap[width];
    mins = new long[width];
    spans = new long[width];
    scales = new int[width];
  }

  /** Adopts the keys' domain, or returns false if it is not small. */
  boolean covers(List<Vector> keys) {
    long size = 1;
    boolean same = known.length > 0;
    for (int i = 0; i < spans.length; i++) {
      Vector key = keys.get(i);
      Heap heap = key.isCoded() ? key.heap() : null;
      long min = heap == null ? key.min() : 0;
      long span = span(key, heap);
      size *= span;
      if (size > MAX_SIZE) {
        known = new int[0];
        return false;
      }
      same &= heap == heaps[i] && min == mins[i] && span == spans[i] && key.scale() == scales[i];
      heaps[i] = heap;
      mins[i] = min;
      spans[i] = span;
      scales[i] = key.scale();
    }
    if (!same) {
      known = new int[(int) size];
    }
    return true;
  }

  /** How many values the column can take, with NULL; past the limit if there is no telling. */
  private static long span(Vector key, @Nullable Heap heap) {
    if (heap != null) {
      return heap.isDictionary() ? heap.size() + 1L : MAX_SIZE + 1;
    }
    long range = key.max() - key.min();
    return key.kind().isFloat() || range < 0 || range > MAX_SIZE ? MAX_SIZE + 1 : range + 2;
  }

  /** Sets the ids that it knows, lists the other rows, and returns how many those are. */
  int lookUp(List<Vector> keys, int count, int[] ids, int[] missing) {
    int[] at = positions;
    Arrays.fill(at, 0, count, 0);
    for (int i = 0; i < spans.length; i++) {
      addColumn(keys.get(i), (int) mins[i], (int) spans[i], count, at);
    }
    int[] table = known;
    int all = 0;
    for (int row = 0; row < count; row++) {
      int id = table[at[row]] - 1;
      ids[row] = id;
      all |= id;
    }
    int misses = 0;
    for (int row = 0; all < 0 && row < count; row++) {
      missing[misses] = row;
      misses += ids[row] >>> 31;
    }
    return misses;
  }

  private static void addColumn(Vector key, int min, int span, int count, int[] at) {
    long[] words = key.words();
    boolean[] nulls = key.nulls();
    if (nulls == null) {
      for (int row = 0; row < count; row++) {
        at[row] = at[row] * span + ((int) words[row] - min);
      }
    } else {
      for (int row = 0; row < count; row++) {
        at[row] = at[row] * span + (nulls[row] ? span - 1 : (int) words[row] - min);
      }
    }
  }

  /** Of a row of the last look-up. */
  void remember(int row, int id) {
    known[positions[row]] = id + 1;
  }
}
