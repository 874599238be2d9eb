package px.executor.run;

import org.jspecify.annotations.Nullable;
import px.executor.vector.Hashes;
import px.executor.vector.Vector;
import px.plan.Column;

/**
 * The keys that a join could match, for a scan below it to drop other rows early. It may let rows
 * through that have no match, and a scan is free to ignore it. NULL never passes.
 */
public final class KeyFilter {
  private static final int MIN_BLOOM_WORDS = 1024;
  private static final long ALWAYS_FEW_BITS = 1 << 23;
  private static final long MOST_BITS_PER_KEY = 1024;
  private static final long MOST_BITS = 1L << 28;

  private final Column column;
  private final Vector keys;
  private final int count;
  private final long[] bits;
  private final boolean exact;

  private KeyFilter(Column column, Vector keys, int count, long[] bits, boolean exact) {
    this.column = column;
    this.keys = keys;
    this.count = count;
    this.bits = bits;
    this.exact = exact;
  }

  /**
   * Of a vector's first values, which must not change: a bitmap if that suits, or a Bloom filter.
   */
  public static KeyFilter of(Column column, Vector keys, int count) {
    long span = keys.max() - keys.min() + 1;
    boolean exact = span > 0 && suitsBitmap(span, count);
    return new KeyFilter(
        column, keys, count, exact ? bitmap(keys, count, span) : bloom(keys, count), exact);
  }

  /** Whether a bit for each of so many possible values is small enough for so many keys. */
  public static boolean suitsBitmap(long values, int keys) {
    return values <= Math.clamp(MOST_BITS_PER_KEY * keys, ALWAYS_FEW_BITS, MOST_BITS);
  }

  private static long[] bitmap(Vector keys, int count, long span) {
    long[] bits = new long[(int) (span >> 6) + 2];
    long[] words = keys.words();
    long min = keys.min();
    for (int row = 0; row < count; row++) {
      if (!keys.isNull(row)) {
        bits[(int) ((words[row] - min) >> 6)] |= 1L << (words[row] - min);
      }
    }
    return bits;
  }

  private static long[] bloom(Vector keys, int count) {
    long[] bits = new long[Integer.highestOneBit(Math.max(MIN_BLOOM_WORDS, count / 2))];
    long[] words = keys.words();
    for (int row = 0; row < count; row++) {
      long hash = words[row] * Hashes.ODD;
      bits[(int) (hash >>> 38) & (bits.length - 1)] |=
          (1L << (hash >>> 32)) | (1L << (hash >>> 26));
    }
    return bits;
  }

  /** One whose kind {@link px.plan.Kind#isPlainWord is a plain word}. */
  public Column column() {
    return column;
  }

  /** The same keys, for a column that holds the same values. */
  public KeyFilter on(Column other) {
    return new KeyFilter(other, keys, count, bits, exact);
  }

  /** The {@link #count} values that it was made of, with their repeats and NULLs. */
  public Vector keys() {
    return keys;
  }

  public int count() {
    return count;
  }

  public long min() {
    return keys.min();
  }

  public long max() {
    return keys.max();
  }

  /**
   * Has bit {@code key - min} set for each key, and its last bit clear; null for a Bloom filter.
   */
  public long @Nullable [] bitmap() {
    return exact ? bits : null;
  }

  /**
   * Shrinks {@code rows[from..from + size)}, whose keys these are, and returns where they then end.
   */
  public int keep(long[] tested, int size, int[] rows, int from) {
    long[] words = bits;
    int kept = from;
    if (exact) {
      long lowest = min();
      long last = (long) Long.SIZE * words.length - 1;
      for (int i = 0; i < size; i++) {
        long offset = Math.min((tested[i] - lowest) & Long.MAX_VALUE, last);
        rows[kept] = rows[from + i];
        kept += (int) (words[(int) (offset >>> 6)] >>> offset) & 1;
      }
      return kept;
    }
    for (int i = 0; i < size; i++) {
      long hash = tested[i] * Hashes.ODD;
      long word = words[(int) (hash >>> 38) & (words.length - 1)];
      rows[kept] = rows[from + i];
      kept += (int) ((word >>> (hash >>> 32)) & (word >>> (hash >>> 26))) & 1;
    }
    return kept;
  }
}
