package px.executor.cache;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A chunk's rows by their words, so that a join with few keys need not test every row. The words
 * that occur are a bitmap, which meets the join's own bitmap 64 keys at a time.
 */
public final class KeyIndex {
  /** So that rows within a section are numbered in two bytes. */
  private static final int SECTION_ROWS = Character.MAX_VALUE;

  /** Fewer rows, or fewer possible words, are as quick to test one by one. */
  private static final int LEAST_ROWS = 512;

  private static final int LEAST_SPREAD = 256;

  /** Past this, the bitmap would be larger than the column. */
  private static final int MOST_SPREAD_PER_ROW = 32;

  private static final int HITS_AT_A_TIME = 256;

  private final List<Section> sections = new ArrayList<>();

  /** Of words that it {@link #suits}. */
  KeyIndex(Packed words, int size) {
    int rowsEach = Math.ceilDiv(size, Math.ceilDiv(size, SECTION_ROWS));
    for (int first = 0; first < size; first += rowsEach) {
      long[] some = new long[Math.min(rowsEach, size - first)];
      words.unpack(first, some.length, some);
      sections.add(new Section(first, some));
    }
  }

  static boolean suits(Packed words, int size) {
    long spread = words.max() - words.min();
    return size >= LEAST_ROWS
        && spread >= LEAST_SPREAD
        && spread <= (long) MOST_SPREAD_PER_ROW * Math.min(size, SECTION_ROWS);
  }

  /**
   * Sets the bit of each row whose word is a key, and returns how many those are.
   *
   * @param keys has bit {@code key - firstKey} set for each; its range meets the chunk's
   */
  public int mark(long[] keys, long firstKey, long[] rowBits) {
    int[] hits = new int[2 * HITS_AT_A_TIME + 2 * Long.SIZE];
    int marked = 0;
    for (Section section : sections) {
      marked += section.mark(keys, firstKey, hits, rowBits);
    }
    return marked;
  }

  long retainedBytes() {
    return sections.stream().mapToLong(Section::retainedBytes).sum();
  }

  private static final class Section {
    private final int firstRow;
    private final long min;
    private final long[] present;

    /** For each 64 possible words, how many lower ones occur. */
    private final char[] ranks;

    /** Where each distinct word's rows start among the sorted rows, and then where they end. */
    private final char[] starts;

    /** The rows in the order of their words; null if that is how they are stored. */
    private final char @Nullable [] sorted;

    Section(int firstRow, long[] words) {
      this.firstRow = firstRow;
      long lowest = words[0];
      long highest = lowest;
      boolean ascending = true;
      for (long word : words) {
        ascending &= word >= highest;
        lowest = Math.min(lowest, word);
        highest = Math.max(highest, word);
      }
      min = lowest;
      present = new long[(int) ((highest - lowest) >> 6) + 1];
      for (long word : words) {
        present[(int) ((word - min) >> 6)] |= 1L << (word - min);
      }
      ranks = new char[present.length];
      int distinct = 0;
      for (int i = 0; i < present.length; i++) {
        ranks[i] = (char) distinct;
        distinct += Long.bitCount(present[i]);
      }
      starts = new char[distinct + 1];
      char[] rows = sort(words);
      sorted = ascending ? null : rows;
    }

    /** A counting sort, which leaves the starts behind. */
    private char[] sort(long[] words) {
      char[] rankOfRow = new char[words.length];
      for (int row = 0; row < words.length; row++) {
        long offset = words[row] - min;
        rankOfRow[row] = (char) rank((int) (offset >> 6), 1L << offset);
        starts[rankOfRow[row]]++;
      }
      for (int i = 1; i < starts.length; i++) {
        starts[i] += starts[i - 1];
      }
      char[] rows = new char[words.length];
      for (int row = words.length - 1; row >= 0; row--) {
        rows[--starts[rankOfRow[row]]] = (char) row;
      }
      return rows;
    }

    private int rank(int position, long bit) {
      return ranks[position] + Long.bitCount(present[position] & (bit - 1));
    }

    int mark(long[] keys, long firstKey, int[] hits, long[] rowBits) {
      int skew = (int) ((min - firstKey) >> 6);
      int shift = (int) (min - firstKey) & 63;
      int from = Math.max(0, -1 - skew);
      int to = Math.min(present.length, keys.length - skew);
      int marked = 0;
      int end = 0;
      for (int i = from; i < to; i++) {
        long low = i + skew < 0 ? 0 : keys[i + skew];
        long high = i + skew + 1 < keys.length ? keys[i + skew + 1] : 0;
        long both = present[i] & ((low >>> shift) | (high << 1 << (63 - shift)));
        for (; both != 0; both &= both - 1) {
          hits[end] = Long.SIZE * i + Long.numberOfTrailingZeros(both);
          end += 2;
        }
        if (end >= 2 * HITS_AT_A_TIME) {
          marked += markRows(hits, end, rowBits);
          end = 0;
        }
      }
      return marked + markRows(hits, end, rowBits);
    }

    /**
     * Each hit is a pair: at first a word's offset, then where its sorted rows start and end. Each
     * step is a loop of its own, so that the processor waits for many hits' memory at once.
     */
    private int markRows(int[] hits, int end, long[] rowBits) {
      int marked = 0;
      for (int i = 0; i < end; i += 2) {
        int rank = rank(hits[i] >>> 6, 1L << hits[i]);
        hits[i] = starts[rank];
        hits[i + 1] = starts[rank + 1];
        marked += hits[i + 1] - hits[i];
      }
      if (sorted == null) {
        markRuns(hits, end, rowBits);
      } else {
        markScattered(sorted, hits, end, rowBits);
      }
      return marked;
    }

    private void markRuns(int[] hits, int end, long[] rowBits) {
      for (int i = 0; i < end; i += 2) {
        int row = firstRow + hits[i];
        for (int left = hits[i + 1] - hits[i]; left > 0; left -= Long.SIZE, row += Long.SIZE) {
          long run = -1L >>> -Math.min(left, Long.SIZE);
          rowBits[row >>> 6] |= run << row;
          rowBits[(row >>> 6) + 1] |= run >>> 1 >>> ~row;
        }
      }
    }

    private void markScattered(char[] rows, int[] hits, int end, long[] rowBits) {
      for (int i = 0; i < end; i += 2) {
        int row = firstRow + rows[hits[i]];
        rowBits[row >>> 6] |= 1L << row;
      }
      for (int i = 0; i < end; i += 2) {
        for (int at = hits[i] + 1; at < hits[i + 1]; at++) {
          int row = firstRow + rows[at];
          rowBits[row >>> 6] |= 1L << row;
        }
      }
    }

    long retainedBytes() {
      return (long) Long.BYTES * present.length
          + (long) Character.BYTES
              * (ranks.length + starts.length + (sorted == null ? 0 : sorted.length));
    }
  }
}
