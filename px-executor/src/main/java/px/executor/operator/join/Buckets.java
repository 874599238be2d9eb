package px.executor.operator.join;

import px.executor.hash.LongIds;
import px.executor.run.KeyFilter;
import px.executor.vector.Batch;

/** Numbers the distinct fingerprints of a build side. */
sealed interface Buckets {
  int count();

  /** Lists the rows whose fingerprint has a bucket, each with that bucket, and returns how many. */
  int find(long[] fingerprints, int count, int[] rows, int[] buckets);

  /** Of fingerprints below the limit; negative ones are left out. */
  static Buckets of(long[] fingerprints, long limit) {
    return KeyFilter.suitsBitmap(limit, fingerprints.length)
        ? new Bitmap(fingerprints, limit)
        : new Hashed(fingerprints);
  }

  /**
   * A bit for each possible fingerprint; a bucket's number is how many bits are set before its own.
   * It is far smaller than a hash table, and keys that are read in order stay in order.
   */
  final class Bitmap implements Buckets {
    private final long[] bits;
    private final int[] setBefore;

    Bitmap(long[] fingerprints, long limit) {
      // The first and last words stay empty, for keys out of range to find nothing without a
      // branch.
      bits = new long[(int) (limit >> 6) + 3];
      for (long fingerprint : fingerprints) {
        bits[wordOf(fingerprint)] |= 1L << fingerprint;
      }
      bits[0] = 0;
      setBefore = new int[bits.length + 1];
      for (int word = 0; word < bits.length; word++) {
        setBefore[word + 1] = setBefore[word] + Long.bitCount(bits[word]);
      }
    }

    private static int wordOf(long fingerprint) {
      return (int) (fingerprint >> 6) + 1;
    }

    @Override
    public int count() {
      return setBefore[bits.length];
    }

    @Override
    public int find(long[] fingerprints, int count, int[] rows, int[] buckets) {
      int found = 0;
      for (int row = 0; row < count; row++) {
        long fingerprint = fingerprints[row];
        rows[found] = row;
        found += (int) (bits[wordOf(fingerprint)] >>> fingerprint) & 1;
      }
      for (int i = 0; i < found; i++) {
        long fingerprint = fingerprints[rows[i]];
        int word = wordOf(fingerprint);
        buckets[i] = setBefore[word] + Long.bitCount(bits[word] & ((1L << fingerprint) - 1));
      }
      return found;
    }
  }

  final class Hashed implements Buckets {
    private final LongIds ids;

    Hashed(long[] fingerprints) {
      ids = LongIds.ofScatteredKeys(fingerprints.length);
      long[] batch = new long[Batch.CAPACITY];
      int[] numbers = new int[Batch.CAPACITY];
      int[] fresh = new int[Batch.CAPACITY];
      for (int at = 0; at < fingerprints.length; ) {
        int count = 0;
        for (; count < batch.length && at < fingerprints.length; at++) {
          batch[count] = fingerprints[at];
          count += fingerprints[at] < 0 ? 0 : 1;
        }
        ids.assign(batch, null, count, numbers, fresh);
      }
    }

    @Override
    public int count() {
      return ids.size();
    }

    @Override
    public int find(long[] fingerprints, int count, int[] rows, int[] buckets) {
      ids.findAll(fingerprints, count, buckets);
      int found = 0;
      for (int row = 0; row < count; row++) {
        int bucket = buckets[row];
        rows[found] = row;
        buckets[found] = bucket;
        found += ~bucket >>> 31;
      }
      return found;
    }
  }
}
