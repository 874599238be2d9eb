package px.executor.operator.join;

import java.util.Arrays;
import java.util.List;
import px.executor.vector.Hashes;
import px.executor.vector.Vector;
import px.plan.Plan;

/**
 * Reduces a join's keys to one number that is never negative; -1 stands for keys that can match
 * nothing. When the build side's keys are words of small enough ranges, the number is their
 * position in that space, and exact. Otherwise it is their hash.
 */
final class Fingerprints {
  static final long NO_MATCH = -1;

  private final List<Plan.JoinKey> keys;
  private final long[] mins;
  private final long[] spans;
  private final long size;

  Fingerprints(List<Plan.JoinKey> keys, List<Vector> buildKeys) {
    this.keys = keys;
    this.mins = new long[keys.size()];
    this.spans = new long[keys.size()];
    double product = 1;
    long exactProduct = 1;
    for (int i = 0; i < mins.length; i++) {
      Vector key = buildKeys.get(i);
      boolean packs =
          key.kind().isPlainWord() && !(keys.get(i).nullsEqual() && key.nulls() != null);
      mins[i] = key.min();
      spans[i] = key.max() - key.min() + 1;
      product *= packs && spans[i] > 0 ? spans[i] : Double.POSITIVE_INFINITY;
      exactProduct *= spans[i];
    }
    this.size = product < 0x1p62 ? exactProduct : Long.MAX_VALUE;
  }

  /** Whether equal fingerprints mean equal keys. */
  boolean areExact() {
    return size < Long.MAX_VALUE;
  }

  /** No fingerprint reaches it. */
  long limit() {
    return size;
  }

  void compute(List<Vector> columns, int count, long[] out) {
    if (columns.isEmpty() || !areExact()) {
      Arrays.fill(out, 0, count, 0);
    }
    for (int i = 0; i < columns.size(); i++) {
      if (!areExact()) {
        Hashes.add(columns.get(i), count, out);
      } else if (i == 0) {
        placeFirst(columns.get(i).words(), mins[i], spans[i], count, out);
      } else {
        placeNext(columns.get(i).words(), mins[i], spans[i], count, out);
      }
    }
    for (int row = 0; !areExact() && row < count; row++) {
      out[row] >>>= 1;
    }
    for (int i = 0; i < columns.size(); i++) {
      boolean[] nulls = columns.get(i).nulls();
      if (nulls != null && (areExact() || !keys.get(i).nullsEqual())) {
        for (int row = 0; row < count; row++) {
          out[row] |= nulls[row] ? NO_MATCH : 0;
        }
      }
    }
  }

  private static void placeFirst(long[] words, long min, long span, int count, long[] out) {
    for (int row = 0; row < count; row++) {
      long offset = words[row] - min;
      out[row] = offset | ((offset | (span - 1 - offset)) >> 63);
    }
  }

  private static void placeNext(long[] words, long min, long span, int count, long[] out) {
    for (int row = 0; row < count; row++) {
      long offset = words[row] - min;
      out[row] = (out[row] * span + offset) | ((out[row] | offset | (span - 1 - offset)) >> 63);
    }
  }
}
