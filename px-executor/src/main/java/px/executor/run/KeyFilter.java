package px.executor.run;

import org.jspecify.annotations.Nullable;
import px.executor.vector.Vector;
import px.plan.Column;

/**
 * The keys that a join could match, for a scan below it to drop other rows early. It may let rows
 * through that have no match, and a scan is free to ignore it. NULL never passes.
 */
public final class KeyFilter {
  private static final long ODD = 0x9e3779b97f4a7c15L;

  private static final int MIN_BLOOM_WORDS = 1024;

  private final Column column;
  private final long min;
  private final long max;
  private final long[] bits;
  private final boolean exact;

  private KeyFilter(Column column, long min, long max, long[] bits, boolean exact) {
    this.column = column;
    this.min = min;
    this.max = max;
    this.bits = bits;
    this.exact = exact;
  }

  /**
   * Over a bitmap in which bit {@code key - min} is set for each key, and whose last bit is clear.
   */
  public static KeyFilter exact(Column column, long min, long max, long[] bitmap) {
    return new KeyFilter(column, min, max, bitmap, true);
  }

  /** A Bloom filter of a vector's values. */
  public static KeyFilter approximate(Column column, Vector keys, int count) {
    long[] bits = new long[Integer.highestOneBit(Math.max(MIN_BLOOM_WORDS, count / 2))];
    long[] words = keys.words();
    for (int row = 0; row < count; row++) {
      long hash = words[row] * ODD;
      bits[(int) (hash >>> 38) & (bits.length - 1)] |= pattern(hash);
    }
    return new KeyFilter(column, keys.min(), keys.max(), bits, false);
  }

  private static long pattern(long hash) {
    return (1L << (hash >>> 32)) | (1L << (hash >>> 26));
  }

  /** One whose kind {@link Values#isPlainWord is a plain word}. */
  public Column column() {
    return column;
  }

  /** The same keys, for a column that holds the same values. */
  public KeyFilter on(Column other) {
    return new KeyFilter(other, min, max, bits, exact);
  }

  public long min() {
    return min;
  }

  public long max() {
    return max;
  }

  /** The bitmap of an {@link #exact} filter; otherwise null. */
  public long @Nullable [] bitmap() {
    return exact ? bits : null;
  }

  /**
   * Shrinks {@code rows[from..from + count)}, whose keys these are, and returns where they then
   * end.
   */
  public int keep(long[] keys, int count, int[] rows, int from) {
    long[] words = bits;
    int kept = from;
    if (exact) {
      long lowest = min;
      long last = (long) Long.SIZE * words.length - 1;
      for (int i = 0; i < count; i++) {
        long offset = Math.min((keys[i] - lowest) & Long.MAX_VALUE, last);
        rows[kept] = rows[from + i];
        kept += (int) (words[(int) (offset >>> 6)] >>> offset) & 1;
      }
      return kept;
    }
    for (int i = 0; i < count; i++) {
      long hash = keys[i] * ODD;
      long word = words[(int) (hash >>> 38) & (words.length - 1)];
      rows[kept] = rows[from + i];
      kept += (int) ((word >>> (hash >>> 32)) & (word >>> (hash >>> 26))) & 1;
    }
    return kept;
  }
}
