package px.executor.hash;

import static px.executor.hash.LongIds.PAGE_BITS;

import org.jspecify.annotations.Nullable;
import px.executor.vector.Batch;
import px.plan.Kind;

/**
 * Numbers words that fill stretches far apart, as the packed keys of each category's identifiers
 * do. Numbering the stretches closes the gaps, so that {@link LongIds} can index the words
 * directly, in a fraction of a hash table's memory. Words that fill no stretches are hashed as they
 * are.
 */
final class StretchIds {
  private static final long WITHIN_STRETCH = (1 << PAGE_BITS) - 1;

  /** Words that come in random order look scattered until there are several for each stretch. */
  private static final int FREE_STRETCHES = 1 << 14;

  private static final int WORDS_PER_STRETCH = 10;

  private final long[] scratch = new long[Batch.CAPACITY];
  private final int[] fresh = new int[Batch.CAPACITY];
  private @Nullable LongIds stretches = LongIds.ofScatteredKeys(0);
  private LongIds ids = LongIds.ofScatteredKeys(0);

  int size() {
    return ids.size();
  }

  long retainedBytes() {
    return ids.retainedBytes() + (stretches == null ? 0 : stretches.retainedBytes());
  }

  void assign(long[] words, int count, int[] out) {
    if (stretches != null && stretches.size() > FREE_STRETCHES + size() / WORDS_PER_STRETCH) {
      long[] known = words();
      stretches = null;
      ids = LongIds.ofScatteredKeys(known.length);
      for (long word : known) {
        ids.add(word);
      }
    }
    ids.assign(
        stretches == null ? words : closeGaps(stretches, words, count, out),
        null,
        count,
        out,
        fresh);
  }

  /** The words, by id. */
  long[] words() {
    long[] words = ids.keys(Kind.INT8).words();
    if (stretches != null) {
      long[] starts = stretches.keys(Kind.INT8).words();
      for (int id = 0; id < words.length; id++) {
        words[id] =
            (starts[(int) (words[id] >>> PAGE_BITS)] << PAGE_BITS) | (words[id] & WITHIN_STRETCH);
      }
    }
    return words;
  }

  private long[] closeGaps(LongIds numbering, long[] words, int count, int[] numbers) {
    long[] closed = scratch;
    for (int row = 0; row < count; row++) {
      closed[row] = words[row] >>> PAGE_BITS;
    }
    numbering.assign(closed, null, count, numbers, fresh);
    for (int row = 0; row < count; row++) {
      closed[row] = ((long) numbers[row] << PAGE_BITS) | (words[row] & WITHIN_STRETCH);
    }
    return closed;
  }
}
