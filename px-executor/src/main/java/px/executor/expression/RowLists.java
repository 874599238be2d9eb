package px.executor.expression;

import java.util.stream.IntStream;
import px.executor.vector.Batch;
import px.executor.vector.Vector;

/**
 * Loops over ascending lists of rows. They store each row and then count it or not, because a
 * branch on the data would be mispredicted.
 */
final class RowLists {
  private static final int[] ALL = IntStream.range(0, Batch.CAPACITY).toArray();

  private RowLists() {}

  static int all(int count, int[] rows) {
    System.arraycopy(ALL, 0, rows, 0, count);
    return count;
  }

  static int dropNulls(Vector vector, int[] rows, int count) {
    boolean[] nulls = vector.nulls();
    if (nulls == null) {
      return count;
    }
    int kept = 0;
    for (int i = 0; i < count; i++) {
      int row = rows[i];
      rows[kept] = row;
      kept += nulls[row] ? 0 : 1;
    }
    return kept;
  }

  /** The rows whose word is odd; if {@code flip} is 1, the others. */
  static int whereOdd(long[] words, int flip, int count, int[] rows) {
    int kept = 0;
    for (int row = 0; row < count; row++) {
      rows[kept] = row;
      kept += ((int) words[row] ^ flip) & 1;
    }
    return kept;
  }

  /** The rows that are NULL, or else those that are not. */
  static int whereNull(Vector vector, boolean wanted, int count, int[] rows) {
    boolean[] nulls = vector.nulls();
    if (nulls == null) {
      return wanted ? 0 : all(count, rows);
    }
    int kept = 0;
    for (int row = 0; row < count; row++) {
      rows[kept] = row;
      kept += nulls[row] == wanted ? 1 : 0;
    }
    return kept;
  }

  /** Replaces positions in a list of rows by those rows. */
  static void resolve(int[] rows, int[] positions, int count, int[] out) {
    for (int i = 0; i < count; i++) {
      out[i] = rows[positions[i]];
    }
  }

  /** The rows of a batch of that size that are not listed. */
  static int complement(int[] listed, int count, int size, int[] out) {
    all(size, out);
    for (int i = 0; i < count; i++) {
      out[listed[i]] = -1;
    }
    return dropMarked(out, size);
  }

  /** Takes the rows at some positions out of a list, and returns how many remain. */
  static int remove(int[] rows, int count, int[] positions, int removed) {
    for (int i = 0; i < removed; i++) {
      rows[positions[i]] = -1;
    }
    return removed == 0 ? count : dropMarked(rows, count);
  }

  private static int dropMarked(int[] rows, int count) {
    int kept = 0;
    for (int i = 0; i < count; i++) {
      int row = rows[i];
      rows[kept] = row;
      kept += ~row >>> 31;
    }
    return kept;
  }
}
