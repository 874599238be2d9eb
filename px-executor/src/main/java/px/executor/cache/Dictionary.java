package px.executor.cache;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import px.executor.vector.Hashes;
import px.executor.vector.Heap;
import px.executor.vector.StringSort;
import px.executor.vector.Vector;
import px.plan.Kind;

/** Finds the distinct byte strings of a column in which they recur. */
final class Dictionary {
  private static final int ROWS_PER_ENTRY = 4;
  private static final int MOST_ENTRIES = 1 << Short.SIZE;
  private static final int ALWAYS_FEW = 32;

  /**
   * Granules with the same values get the very same heap, so that what an operator remembers about
   * one granule's entries holds for the next.
   */
  private static final Cache<Contents, Heap> SHARED = Caffeine.newBuilder().weakValues().build();

  private record Contents(Kind kind, ByteBuffer bytes, IntBuffer offsets) {}

  private final Heap source;
  private final int[] slots;

  /** The source's code of each distinct value, in order of appearance. */
  private final int[] firstCodes;

  private int size;

  private Dictionary(Heap source, int capacity) {
    this.source = source;
    this.firstCodes = new int[capacity];
    this.slots = new int[4 * Integer.highestOneBit(capacity)];
  }

  /** The sorted distinct values, with each row's in {@code codes}; null if there are too many. */
  static @Nullable Heap encode(Vector values, int count, long[] codes) {
    int capacity = Math.clamp(count / ROWS_PER_ENTRY, ALWAYS_FEW, MOST_ENTRIES);
    var dictionary = new Dictionary(values.heap(), capacity);
    for (int row = 0; row < count; row++) {
      codes[row] = values.isNull(row) ? 0 : dictionary.find(values.code(row));
      if (codes[row] < 0) {
        return null;
      }
    }
    return dictionary.sort(values.kind(), codes, count);
  }

  /** The number of the source's entry among the distinct ones; -1 if there is no room for it. */
  private int find(int code) {
    long hash = Hashes.ofBytes(source.bytes(), source.start(code), source.end(code));
    int slot = (int) Hashes.mix(hash) & (slots.length - 1);
    for (; slots[slot] != 0; slot = (slot + 1) & (slots.length - 1)) {
      if (source.sameBytes(firstCodes[slots[slot] - 1], source, code)) {
        return slots[slot] - 1;
      }
    }
    if (size == firstCodes.length) {
      return -1;
    }
    firstCodes[size++] = code;
    slots[slot] = size;
    return size - 1;
  }

  private Heap sort(Kind kind, long[] codes, int count) {
    var distinct = new Vector(Kind.BYTEA, size);
    distinct.setHeap(source);
    Arrays.setAll(distinct.words(), entry -> firstCodes[entry]);
    int[] order = IntStream.range(0, size).toArray();
    StringSort.sort(distinct, order, new boolean[size]);
    int[] places = new int[size + 1];
    int[] offsets = new int[size + 1];
    for (int place = 0; place < size; place++) {
      places[order[place]] = place;
      offsets[place + 1] = offsets[place] + source.length(firstCodes[order[place]]);
    }
    byte[] bytes = new byte[offsets[size] + Heap.PADDING];
    for (int place = 0; place < size; place++) {
      int code = firstCodes[order[place]];
      System.arraycopy(
          source.bytes(), source.start(code), bytes, offsets[place], source.length(code));
    }
    for (int row = 0; row < count; row++) {
      codes[row] = places[(int) codes[row]];
    }
    return SHARED.get(
        new Contents(kind, ByteBuffer.wrap(bytes), IntBuffer.wrap(offsets)),
        _ -> new Heap(bytes, offsets, size).asDictionary());
  }
}
