package px.executor.run;

import px.executor.vector.Vector;
import px.plan.Column;

/**
 * The keys that a join could match, for a scan below it to drop other rows early. It may let rows
 * through that have no match, and a scan is free to ignore it. NULL never passes.
 */
public final class KeyFilter {
  private static final long ODD = 0x9e3779b97f4a7c15L;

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

  /** Over a bitmap in which bit {@code key - min} is set for each key. */
  public static KeyFilter exact(Column column, long min, long max, long[] bitmap) {
    return new KeyFilter(column, min, max, bitmap, true);
  }

  /** A Bloom filter of a vector's values. */
  public static KeyFilter approximate(Column column, Vector keys, int count) {
    long[] bits = new long[Integer.highestOneBit(Math.max(1, count / 2))];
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

  /** 1 if the key may match and 0 if not, for loops that add it up instead of branching. */
  public int test(long key) {
    if (key < min || key > max) {
      return 0;
    }
    if (exact) {
      long offset = key - min;
      return (int) (bits[(int) (offset >>> 6)] >>> offset) & 1;
    }
    long hash = key * ODD;
    long pattern = pattern(hash);
    return (bits[(int) (hash >>> 38) & (bits.length - 1)] & pattern) == pattern ? 1 : 0;
  }
}
