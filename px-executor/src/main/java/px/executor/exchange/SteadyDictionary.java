package px.executor.exchange;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import px.executor.vector.Heap;

/**
 * One dictionary for all the parcels of a column with few values. Each parcel brings its own, and
 * operators remember their work on an entry only for as long as the heap stays the same one.
 */
final class SteadyDictionary {
  private static final int MAX_ENTRIES = 256;
  private static final int MAX_BYTES = 16 << 10;

  private final Map<ByteBuffer, Integer> codes = new HashMap<>();
  private final int[] translation = new int[MAX_ENTRIES];
  private Heap heap = new Heap().asDictionary();
  private boolean outgrown;

  /** Returns the heap for the rows, having changed their codes if it is not the parcel's. */
  Heap adopt(Heap parcel, long[] words, int rows) {
    int entries = parcel.size();
    outgrown |=
        heap.size() > MAX_ENTRIES || entries > MAX_ENTRIES || heap.retainedBytes() > MAX_BYTES;
    if (outgrown || entries == 0 || parcel.retainedBytes() > MAX_BYTES) {
      return parcel;
    }
    Heap known = heap;
    for (int entry = 0; entry < entries; entry++) {
      var value = ByteBuffer.wrap(parcel.bytes(), parcel.start(entry), parcel.length(entry));
      Integer code = codes.get(value);
      if (code == null) {
        known = known.isDictionary() ? copyOf(known) : known;
        code = known.add(parcel, entry);
        codes.put(ByteBuffer.allocate(value.remaining()).put(value).flip(), code);
      }
      translation[entry] = code;
    }
    heap = known.asDictionary();
    for (int row = 0; row < rows; row++) {
      words[row] = translation[(int) words[row]];
    }
    return heap;
  }

  /** A dictionary never changes, so new entries go into a copy. */
  private static Heap copyOf(Heap dictionary) {
    var copy = new Heap();
    for (int code = 0; code < dictionary.size(); code++) {
      copy.add(dictionary, code);
    }
    return copy;
  }
}
