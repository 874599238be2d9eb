package px.executor.vector;

import java.math.BigDecimal;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import px.plan.Kind;
import px.plan.value.Digits;
import px.plan.value.Numeric;

/**
 * A column of values, each one 64-bit word:
 *
 * <ul>
 *   <li>booleans (0 or 1), integers, dates, times and enums as {@link Kind} says;
 *   <li>floats of both widths as the bits of a double;
 *   <li>{@link Kind#isBytes byte strings} as codes into the {@link #heap};
 *   <li>numerics either compact, times ten to the {@link #scale}, or, when there is a heap, wide:
 *       as codes that {@link Decimals} reads.
 * </ul>
 *
 * <p>The word of a NULL is arbitrary: it may lie outside the bounds and be no valid code. A vector
 * does not know how many rows it holds. Whoever made it refills it for the next batch, starting
 * with {@link #reset}; everyone else only reads it, and copies what they keep.
 */
public final class Vector {
  private final Kind kind;
  private long[] words;
  private boolean @Nullable [] nulls;
  private @Nullable Heap heap;
  private int scale;
  private byte @Nullable [] displayScales;
  private long min = Long.MIN_VALUE;
  private long max = Long.MAX_VALUE;

  private boolean[] spareNulls = new boolean[0];
  private byte[] spareScales = new byte[0];
  private @Nullable Heap spareHeap;

  public Vector(Kind kind) {
    this(kind, Batch.CAPACITY);
  }

  public Vector(Kind kind, int capacity) {
    this.kind = kind;
    this.words = new long[capacity];
  }

  public Kind kind() {
    return kind;
  }

  /** Forgets the NULLs, heap, scale and bounds, and returns the words to fill. */
  public long[] reset() {
    nulls = null;
    heap = null;
    scale = 0;
    displayScales = null;
    min = Long.MIN_VALUE;
    max = Long.MAX_VALUE;
    return words;
  }

  public long[] words() {
    return words;
  }

  /** Which rows are NULL; null if none is. */
  public boolean @Nullable [] nulls() {
    return nulls;
  }

  public boolean isNull(int row) {
    return nulls != null && nulls[row];
  }

  /** The flags to set, all false on the first call since a reset. */
  public boolean[] writableNulls() {
    if (nulls == null) {
      if (spareNulls.length < words.length) {
        spareNulls = new boolean[words.length];
      } else {
        Arrays.fill(spareNulls, false);
      }
      nulls = spareNulls;
    }
    return nulls;
  }

  public void setNull(int row) {
    writableNulls()[row] = true;
  }

  /** Makes NULL each of the first rows that is NULL in {@code other}. */
  public void addNulls(Vector other, int count) {
    boolean[] theirs = other.nulls;
    if (theirs != null) {
      boolean[] mine = writableNulls();
      for (int i = 0; i < count; i++) {
        mine[i] |= theirs[i];
      }
    }
  }

  /** Whether the words are codes: always for byte strings, and for wide numerics. */
  public boolean isCoded() {
    return heap != null || kind.isBytes();
  }

  public Heap heap() {
    return heap == null ? writableHeap() : heap;
  }

  public void setHeap(Heap shared) {
    heap = shared;
  }

  /** The vector's own heap, empty on the first call since a reset. */
  public Heap writableHeap() {
    if (spareHeap == null || spareHeap.isDictionary()) {
      spareHeap = new Heap();
    }
    if (heap != spareHeap) {
      spareHeap.clear();
      heap = spareHeap;
    }
    return spareHeap;
  }

  public int code(int row) {
    return (int) words[row];
  }

  public double asDouble(int row) {
    return Double.longBitsToDouble(words[row]);
  }

  /** Of compact numerics: at most {@link Decimals#MAX_SCALE}. */
  public int scale() {
    return scale;
  }

  public void setScale(int digits) {
    scale = digits;
  }

  /**
   * How many decimals each compact numeric shows, where that differs between rows: never more than
   * the scale, and the digits in between are zeros. Null if all show the scale.
   */
  public byte @Nullable [] displayScales() {
    return displayScales;
  }

  public int displayScale(int row) {
    return displayScales == null ? scale : displayScales[row];
  }

  /** The display scales to set, all equal to the scale on the first call since a reset. */
  public byte[] writableDisplayScales() {
    if (displayScales == null) {
      if (spareScales.length < words.length) {
        spareScales = new byte[words.length];
      }
      Arrays.fill(spareScales, (byte) scale);
      displayScales = spareScales;
    }
    return displayScales;
  }

  /** The slow way to a numeric of either form. */
  public Numeric numeric(int row) {
    if (heap != null) {
      return Decimals.read(heap, code(row));
    }
    int shown = displayScale(row);
    return Numeric.of(BigDecimal.valueOf(words[row] / Digits.powerOfTen(scale - shown), shown));
  }

  /** No word of a value is below it. Means nothing for floats and codes. */
  public long min() {
    return min;
  }

  public long max() {
    return max;
  }

  public void setBounds(long lowest, long highest) {
    min = lowest;
    max = highest;
  }

  /**
   * Becomes the given rows of another vector, sharing its heap. A row of -1 needs {@link
   * #gatherOrNull}.
   */
  public void gather(Vector source, int[] rows, int count) {
    long[] from = source.words;
    long[] to = resetLike(source);
    for (int i = 0; i < count; i++) {
      to[i] = from[rows[i]];
    }
    boolean[] fromNulls = source.nulls;
    if (fromNulls != null) {
      boolean[] toNulls = writableNulls();
      for (int i = 0; i < count; i++) {
        toNulls[i] = fromNulls[rows[i]];
      }
    }
    byte[] fromScales = source.displayScales;
    if (fromScales != null) {
      byte[] toScales = writableDisplayScales();
      for (int i = 0; i < count; i++) {
        toScales[i] = fromScales[rows[i]];
      }
    }
  }

  /** As {@link #gather}, with NULL for each negative row. */
  public void gatherOrNull(Vector source, int[] rows, int count) {
    long[] to = resetLike(source);
    for (int i = 0; i < count; i++) {
      int row = rows[i];
      if (row < 0 || source.isNull(row)) {
        setNull(i);
      } else {
        to[i] = source.words[row];
        if (source.displayScales != null) {
          writableDisplayScales()[i] = source.displayScales[row];
        }
      }
    }
  }

  /** Becomes a run of another vector's rows, sharing its heap. */
  public void slice(Vector source, int start, int count) {
    System.arraycopy(source.words, start, resetLike(source), 0, count);
    if (source.nulls != null) {
      System.arraycopy(source.nulls, start, writableNulls(), 0, count);
    }
    if (source.displayScales != null) {
      System.arraycopy(source.displayScales, start, writableDisplayScales(), 0, count);
    }
  }

  private long[] resetLike(Vector source) {
    reset();
    heap = source.heap;
    scale = source.scale;
    min = source.min;
    max = source.max;
    return words;
  }

  /** Makes room for so many rows, keeping those it has. */
  public void ensureCapacity(int rows) {
    if (rows <= words.length) {
      return;
    }
    int capacity = Math.max(rows, 2 * words.length);
    words = Arrays.copyOf(words, capacity);
    if (nulls != null) {
      spareNulls = Arrays.copyOf(nulls, capacity);
      nulls = spareNulls;
    }
    if (displayScales != null) {
      spareScales = Arrays.copyOf(displayScales, capacity);
      displayScales = spareScales;
    }
  }

  /** How long the heap entries of the first rows are together, counting each row's. */
  public long entryBytes(int count) {
    long bytes = 0;
    for (int row = 0; heap != null && row < count; row++) {
      bytes += isNull(row) ? 0 : heap.length(code(row));
    }
    return bytes;
  }

  /** Its own arrays, without a heap that it only shares. */
  public long retainedBytes() {
    return (long) Long.BYTES * words.length
        + spareNulls.length
        + spareScales.length
        + (spareHeap == null ? 0 : spareHeap.retainedBytes());
  }
}
