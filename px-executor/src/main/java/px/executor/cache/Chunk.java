package px.executor.cache;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import px.executor.vector.Heap;
import px.executor.vector.Vector;

/**
 * One column of some heap blocks; immutable. Words and dictionary codes are {@link Packed}. Byte
 * strings that do not recur are {@link Strings}, one for each row.
 */
public final class Chunk implements StoredColumn {
  private static final int OBJECT_BYTES = 160;
  private static final int BUSY_SCANS = 2;

  private final int size;
  private final long retainedBytes;
  private final boolean mayBeCompressed;
  private final @Nullable Packed words;
  private final @Nullable Heap dictionary;
  private final @Nullable Strings strings;
  private final long @Nullable [] nullBits;
  private final int scale;
  private final byte @Nullable [] displayScales;
  private final @Nullable KeyIndex index;
  private volatile boolean indexWanted;

  private Chunk(Vector values, int count, boolean compress) {
    size = count;
    mayBeCompressed = compress;
    nullBits = nullBits(values, count);
    scale = values.scale();
    byte[] shown = values.displayScales();
    displayScales = shown == null ? null : Arrays.copyOf(shown, count);
    if (values.isCoded()) {
      long[] codes = new long[count];
      dictionary = Dictionary.encode(values, count, codes);
      words = dictionary == null ? null : Packed.of(codes, count);
      strings = dictionary == null ? Strings.of(values, count, compress) : null;
    } else {
      words = Packed.of(nullBits == null ? values.words() : withoutNulls(values, count), count);
      dictionary = null;
      strings = null;
    }
    index = null;
    retainedBytes = measure();
  }

  private Chunk(Chunk plain, KeyIndex keyIndex) {
    size = plain.size;
    mayBeCompressed = plain.mayBeCompressed;
    words = plain.words;
    dictionary = plain.dictionary;
    strings = plain.strings;
    nullBits = plain.nullBits;
    scale = plain.scale;
    displayScales = plain.displayScales;
    index = keyIndex;
    retainedBytes = plain.retainedBytes + keyIndex.retainedBytes();
  }

  /** A copy of the values that is quick to make and to read. */
  public static Chunk of(Vector values, int count) {
    return new Chunk(values, count, false);
  }

  /** A copy of the values in which large text is compressed. */
  public static Chunk compressed(Vector values, int count) {
    return new Chunk(values, count, true);
  }

  private static long @Nullable [] nullBits(Vector values, int count) {
    long[] bits = null;
    boolean[] nulls = values.nulls();
    for (int row = 0; nulls != null && row < count; row++) {
      if (nulls[row]) {
        bits = bits == null ? new long[Math.ceilDiv(count, Long.SIZE)] : bits;
        bits[row >>> 6] |= 1L << row;
      }
    }
    return bits;
  }

  /** A NULL takes some other row's word, so as not to widen the bounds. */
  private static long[] withoutNulls(Vector values, int count) {
    long[] words = new long[count];
    int some = 0;
    while (some < count && values.isNull(some)) {
      some++;
    }
    for (int row = 0; some < count && row < count; row++) {
      words[row] = values.words()[values.isNull(row) ? some : row];
    }
    return words;
  }

  public int size() {
    return size;
  }

  /** Each row's word or dictionary code; null for byte strings that have no dictionary. */
  public @Nullable Packed words() {
    return words;
  }

  public @Nullable Heap dictionary() {
    return dictionary;
  }

  /** Of compact numerics. */
  public int scale() {
    return scale;
  }

  boolean mayBeCompressed() {
    return mayBeCompressed;
  }

  /** Whether it is compressed, and scans keep decoding all of it. */
  boolean isBusyText() {
    return strings instanceof Strings.Compressed text
        && text.rowsDecoded() >= BUSY_SCANS * (long) size;
  }

  public @Nullable KeyIndex index() {
    return index;
  }

  /** Notes that a scan would have been quicker with an index. */
  public void wantIndex() {
    indexWanted = index == null && suitsIndex();
  }

  /** Whether another form, which takes more memory, would serve its scans better. */
  boolean needsTuning() {
    return indexWanted || isBusyText();
  }

  /** The same values with an index, if one suits them. */
  public Chunk indexed() {
    return suitsIndex() ? new Chunk(this, new KeyIndex(requireNonNull(words), size)) : this;
  }

  private boolean suitsIndex() {
    return words != null && dictionary == null && KeyIndex.suits(words, size);
  }

  public boolean hasNulls() {
    return nullBits != null;
  }

  /** Drops the NULLs from {@code rows[from..count)}, and returns the list's new length. */
  public int keepValues(int[] rows, int from, int count) {
    long[] bits = nullBits;
    if (bits == null) {
      return count;
    }
    int kept = from;
    for (int i = from; i < count; i++) {
      int row = rows[i];
      rows[kept] = row;
      kept += (int) (~bits[row >>> 6] >>> row) & 1;
    }
    return kept;
  }

  @Override
  public void slice(int from, int count, Vector out) {
    long[] to = start(out);
    if (words != null) {
      words.unpack(from, count, to);
    } else if (strings != null) {
      strings.slice(from, count, out);
    }
    if (nullBits != null) {
      boolean[] nulls = out.writableNulls();
      for (int i = 0; i < count; i++) {
        nulls[i] = (nullBits[(from + i) >>> 6] >>> (from + i) & 1) != 0;
      }
    }
    if (displayScales != null) {
      System.arraycopy(displayScales, from, out.writableDisplayScales(), 0, count);
    }
  }

  @Override
  public void gather(int[] rows, int count, Vector out) {
    long[] to = start(out);
    if (words != null) {
      words.gather(rows, count, to);
    } else if (strings != null) {
      strings.gather(rows, count, out);
    }
    if (nullBits != null) {
      boolean[] nulls = out.writableNulls();
      for (int i = 0; i < count; i++) {
        nulls[i] = (nullBits[rows[i] >>> 6] >>> rows[i] & 1) != 0;
      }
    }
    if (displayScales != null) {
      byte[] shown = out.writableDisplayScales();
      for (int i = 0; i < count; i++) {
        shown[i] = displayScales[rows[i]];
      }
    }
  }

  /**
   * Gives a vector this column's scale and bounds, or its dictionary; returns the words to fill.
   */
  public long[] start(Vector out) {
    long[] to = out.reset();
    if (dictionary != null) {
      out.setHeap(dictionary);
    } else if (words != null) {
      out.setScale(scale);
      out.setBounds(words.min, words.max);
    }
    return to;
  }

  long retainedBytes() {
    return retainedBytes;
  }

  private long measure() {
    return OBJECT_BYTES
        + (words == null ? 0 : words.retainedBytes())
        + (dictionary == null ? 0 : dictionary.retainedBytes())
        + (strings == null ? 0 : strings.retainedBytes())
        + (nullBits == null ? 0 : (long) Long.BYTES * nullBits.length)
        + (displayScales == null ? 0 : displayScales.length);
  }
}
