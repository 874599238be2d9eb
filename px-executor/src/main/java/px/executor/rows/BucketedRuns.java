package px.executor.rows;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import px.executor.run.Sink;
import px.executor.vector.Batch;
import px.plan.Kind;

/**
 * Rows in memory, each in a bucket. They are laid out bucket by bucket a run at a time, while the
 * processor's cache still holds them, so that reading a bucket later misses it as seldom as can be.
 * One thread writes; once it has called {@link #endRun}, any may read.
 */
final class BucketedRuns {
  static final int BUCKETS = 128;

  /** About a batch for each bucket. */
  private static final int ROWS_PER_RUN = (BUCKETS - 8) * Batch.CAPACITY;

  private static final int BYTES_PER_RUN = 32 << 20;
  private static final int BOOKKEEPING_BYTES_PER_ROW = 5;

  private final List<Kind> kinds;
  private final RowBuffer arriving;
  private byte[] buckets = new byte[Batch.CAPACITY];
  private final List<Run> runs = new ArrayList<>();
  private long runBytes;

  /** Bucket {@code b} holds the rows from {@code starts[b]} up to {@code starts[b + 1]}. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Run(Rows rows, int[] starts) {}

  BucketedRuns(List<Kind> kinds) {
    this.kinds = kinds;
    this.arriving = new RowBuffer(kinds);
  }

  void add(Batch batch, byte[] bucketOfRow) {
    int start = arriving.size();
    if (start + batch.size() > buckets.length) {
      buckets = Arrays.copyOf(buckets, 2 * buckets.length);
    }
    System.arraycopy(bucketOfRow, 0, buckets, start, batch.size());
    arriving.append(batch);
    if (arriving.retainedBytes() >= BYTES_PER_RUN) {
      endRun();
    } else if (arriving.size() >= ROWS_PER_RUN) {
      layOut();
    }
  }

  /** Makes all rows so far readable, and frees what writing them took. */
  void endRun() {
    layOut();
    var _ = arriving.take();
  }

  long retainedBytes() {
    return runBytes + arriving.retainedBytes() + (long) BOOKKEEPING_BYTES_PER_ROW * arriving.size();
  }

  long rowsIn(int first, int end) {
    return runs.stream().mapToLong(run -> run.starts[end] - run.starts[first]).sum();
  }

  /** Sends those buckets' rows, each bucket's in the order in which they came. */
  boolean sendTo(int first, int end, Sink sink) {
    var slice = new RowRange(kinds);
    for (Run run : runs) {
      if (!slice.send(run.rows, run.starts[first], run.starts[end], sink)) {
        return false;
      }
    }
    return true;
  }

  /** The same rows for threads to share. */
  List<Predicate<Sink>> pieces(int first, int end) {
    List<Predicate<Sink>> pieces = new ArrayList<>();
    for (Run run : runs) {
      for (int at = run.starts[first]; at < run.starts[end]; at += Batch.CAPACITY) {
        int from = at;
        int to = Math.min(run.starts[end], from + Batch.CAPACITY);
        pieces.add(sink -> sink.accept(run.rows.slice(from, to)));
      }
    }
    return pieces;
  }

  private void layOut() {
    int count = arriving.size();
    if (count == 0) {
      return;
    }
    int[] starts = new int[BUCKETS + 1];
    for (int row = 0; row < count; row++) {
      starts[buckets[row] + 1]++;
    }
    for (int bucket = 0; bucket < BUCKETS; bucket++) {
      starts[bucket + 1] += starts[bucket];
    }
    Rows rows = arriving.takeInOrder(orderByBucket(starts.clone(), count));
    runs.add(new Run(rows, starts));
    runBytes += rows.retainedBytes();
  }

  private int[] orderByBucket(int[] next, int count) {
    int[] order = new int[count];
    for (int row = 0; row < count; row++) {
      order[next[buckets[row]]++] = row;
    }
    return order;
  }
}
