package px.executor.kernel;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import px.executor.vector.Heap;
import px.executor.vector.Vector;

/**
 * LIKE with a constant pattern. Where the rows lie close together in their heap, it is searched as
 * a whole for a run that any match must contain, and only the rows that have it are matched.
 */
final class ConstantLike implements Kernel {
  private static final int FEWEST_ROWS_TO_SIEVE = 4;
  private static final int MOST_ENTRIES_PER_ROW = 8;

  private final LikePattern pattern;
  private final boolean wanted;
  private final List<byte[]> clues;

  /** For each clue, the share of rows that had it when it was last used. The rarest is used. */
  private final double[] shares;

  private @Nullable Sieve sieve;

  ConstantLike(LikePattern pattern, boolean wanted) {
    this.pattern = pattern;
    this.wanted = wanted;
    this.clues = pattern.clues();
    this.shares = new double[clues.size()];
  }

  @Override
  public void apply(Vector[] arguments, int count, Vector out) {
    Vector text = arguments[0];
    long[] words = out.words();
    if (clues.isEmpty() || count < FEWEST_ROWS_TO_SIEVE || !liesTogether(text.words(), count)) {
      for (int row = 0; row < count; row++) {
        words[row] = test(text.heap(), text.code(row));
      }
    } else {
      int rarest = 0;
      for (int i = 1; i < shares.length; i++) {
        rarest = shares[i] < shares[rarest] ? i : rarest;
      }
      shares[rarest] = (double) sift(clues.get(rarest), text, count, words) / count;
    }
    out.setBounds(0, 1);
  }

  private long test(Heap heap, int code) {
    return RowKernels.word(
        pattern.matches(heap.bytes(), heap.start(code), heap.end(code)) == wanted);
  }

  /** Whether the codes ascend and skip few entries. */
  private static boolean liesTogether(long[] codes, int count) {
    long steps = 0;
    for (int row = 1; row < count; row++) {
      steps |= codes[row] - codes[row - 1];
    }
    return steps >= 0 && codes[count - 1] - codes[0] < (long) MOST_ENTRIES_PER_ROW * count;
  }

  /** Returns how many rows had to be matched. */
  private int sift(byte[] clue, Vector text, int count, long[] words) {
    Heap heap = text.heap();
    if (sieve == null) {
      sieve = new Sieve();
    }
    sieve.start(heap.bytes(), heap.end(text.code(count - 1)), clue);
    Arrays.fill(words, 0, count, RowKernels.word(!wanted));
    int tested = 0;
    for (int row = 0; row < count; row++) {
      int candidate = sieve.next(heap.start(text.code(row)));
      if (candidate == Sieve.NONE) {
        break;
      }
      while (heap.end(text.code(row)) <= candidate) {
        row++;
      }
      words[row] = test(heap, text.code(row));
      tested++;
    }
    return tested;
  }
}
