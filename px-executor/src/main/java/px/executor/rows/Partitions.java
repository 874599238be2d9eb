package px.executor.rows;

import static java.util.Objects.requireNonNull;
import static px.executor.rows.BucketedRuns.BUCKETS;

import com.google.common.collect.Lists;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import px.executor.run.Execution;
import px.executor.run.Memory;
import px.executor.run.PerSegment;
import px.executor.run.Sink;
import px.executor.run.Sinks;
import px.executor.vector.Batch;
import px.executor.vector.Hashes;
import px.plan.Kind;
import px.plan.Plan;
import px.plan.ProcessReport;

/**
 * Rows divided by a hash of some columns, so that an operator can take them a part at a time. They
 * stay in memory while the query's account allows it.
 */
public final class Partitions implements AutoCloseable {
  /** Into how many parts one that is too large is divided. */
  private static final int FINER_PARTS = 16;

  private static final int CHUNKS_PER_PIECE = 4;

  /** A part of this size stays in the processor's cache. */
  private static final int ROWS_PER_PART = 32 * 1024;

  private static final int ROOM_AHEAD_DIVISOR = 16;
  private static final int MOST_ROWS_AHEAD = 1 << 24;

  private final Execution execution;
  private final Plan owner;
  private final List<Kind> kinds;
  private final int[] keys;

  /** How many times these rows have been divided before. */
  private final int depth;

  private final PerSegment<Writer> writers;
  private boolean finished;

  /** The owner is the plan node whose memory and spill this counts as. */
  public Partitions(Execution execution, Plan owner, List<Kind> kinds, int[] keys) {
    this(execution, owner, kinds, keys, 0);
  }

  private Partitions(Execution execution, Plan owner, List<Kind> kinds, int[] keys, int depth) {
    this.depth = depth;
    this.execution = execution;
    this.owner = owner;
    this.kinds = kinds;
    this.keys = keys;
    this.writers = new PerSegment<>(execution, _ -> new Writer());
  }

  public Sinks sinks() {
    return writers::get;
  }

  /** Ends the writing, if it has not ended yet. */
  public void finish() {
    if (!finished) {
      finished = true;
      List<Writer> all = writers.all();
      execution.share(all.size(), (_, piece) -> all.get(piece).finish());
    }
  }

  /** Into how many parts to divide the rows: a power of two. */
  int partCount() {
    List<Writer> all = writers.all();
    if (keys.length == 0) {
      return 1;
    }
    if (depth > 0) {
      return FINER_PARTS;
    }
    if (all.stream().anyMatch(writer -> writer.file.isUsed())) {
      return BUCKETS;
    }
    long rows = all.stream().mapToLong(writer -> writer.rowsIn(0, BUCKETS)).sum();
    return Math.clamp(Long.highestOneBit(2 * rows / ROWS_PER_PART), 1, BUCKETS);
  }

  Part part(int number, int parts) {
    return new Part(number * (BUCKETS / parts), (number + 1) * (BUCKETS / parts));
  }

  /** The rows of some buckets. Any thread may read them, and they always come in the same order. */
  public final class Part {
    private final int first;
    private final int end;

    private Part(int first, int end) {
      this.first = first;
      this.end = end;
    }

    public long size() {
      return writers.all().stream().mapToLong(writer -> writer.rowsIn(first, end)).sum();
    }

    /** Tells whether the sink wants more. */
    public boolean sendTo(Sink sink) {
      return writers.all().stream()
          .allMatch(writer ->
              writer.file.sendTo(writer.chunksOf(first, end), sink)
                  && writer.kept.sendTo(first, end, sink));
    }

    /** The same rows for threads to share: each piece sends its own to the sink it is given. */
    public List<Predicate<Sink>> pieces() {
      List<Predicate<Sink>> pieces = new ArrayList<>();
      for (Writer writer : writers.all()) {
        for (var chunks : Lists.partition(writer.chunksOf(first, end), CHUNKS_PER_PIECE)) {
          pieces.add(sink -> writer.file.sendTo(chunks, sink));
        }
        pieces.addAll(writer.kept.pieces(first, end));
      }
      return pieces;
    }

    /** All rows, with room reserved for what the work on them needs; or the query fails. */
    public Rows load(Memory.Reservation reservation, ToLongFunction<RowBuffer> bytesNeeded) {
      return requireNonNull(
          loadWhile(rows -> {
            reservation.resize(bytesNeeded.applyAsLong(rows));
            return true;
          }));
    }

    /** The same, or null if they do not fit beside the parts that other segments work on. */
    public @Nullable Rows tryLoad(
        Memory.Reservation reservation, ToLongFunction<RowBuffer> bytesNeeded) {
      int parts = isDivisible() ? execution.computeSegments() : 1;
      return loadWhile(rows -> reservation.tryResizeForPart(bytesNeeded.applyAsLong(rows), parts));
    }

    /** The room is made before it is reserved, so it takes only a small share of the limit. */
    private int rowsToMakeRoomFor() {
      long bytes = execution.memory().limit() / ROOM_AHEAD_DIVISOR;
      long rows = bytes / ((long) Long.BYTES * (kinds.size() + 1));
      return (int) Math.min(size(), Math.min(rows, MOST_ROWS_AHEAD));
    }

    private @Nullable Rows loadWhile(Predicate<RowBuffer> fits) {
      var buffer = new RowBuffer(kinds, rowsToMakeRoomFor());
      Sink loading =
          batch -> {
            buffer.append(batch);
            return fits.test(buffer);
          };
      return sendTo(execution.checking(loading)) ? buffer.take() : null;
    }

    /** A part that is one of many, and yet has most of the rows, has them for one key's sake. */
    boolean isDivisible() {
      return keys.length > 0
          && (end - first > BUCKETS / FINER_PARTS || 2 * size() <= new Part(0, BUCKETS).size());
    }

    /** Empty partitions that would divide these rows by another hash. */
    Partitions finerPartitions() {
      return new Partitions(execution, owner, kinds, keys, depth + 1);
    }
  }

  @Override
  public void close() {
    for (Writer writer : writers.all()) {
      execution
          .profile()
          .count(owner, ProcessReport.Counter.PEAK_MEMORY_BYTES, writer.reservation.peak());
      writer.reservation.close();
      writer.file.close();
    }
  }

  private final class Writer implements Sink {
    final Memory.Reservation reservation = execution.memory().reserve();
    final SpillFile file = new SpillFile(execution, owner, kinds);
    final List<List<SpillFile.Chunk>> spilled =
        Stream.<List<SpillFile.Chunk>>generate(ArrayList::new).limit(BUCKETS).toList();
    final long[] hashes = new long[Batch.CAPACITY];
    final byte[] buckets = new byte[Batch.CAPACITY];
    final long[] spilledRows = new long[BUCKETS];
    BucketedRuns kept = new BucketedRuns(kinds);

    @Override
    public boolean accept(Batch batch) {
      Hashes.ofRows(batch, keys, hashes);
      for (int i = 0; depth > 0 && i < batch.size(); i++) {
        hashes[i] = Hashes.mix(hashes[i] + depth);
      }
      int mask = BUCKETS - (depth > 0 ? BUCKETS / FINER_PARTS : 1);
      for (int i = 0, count = batch.size(); i < count; i++) {
        buckets[i] = (byte) ((hashes[i] >>> 40) & mask);
      }
      kept.add(batch, buckets);
      if (!reservation.tryResize(kept.retainedBytes())) {
        spill();
      }
      return true;
    }

    void spill() {
      kept.endRun();
      for (int bucket = 0; bucket < BUCKETS; bucket++) {
        kept.sendTo(bucket, bucket + 1, file.appendingTo(spilled.get(bucket)));
        spilledRows[bucket] += kept.rowsIn(bucket, bucket + 1);
      }
      kept = new BucketedRuns(kinds);
      reservation.resize(0);
    }

    long rowsIn(int first, int end) {
      return Arrays.stream(spilledRows, first, end).sum() + kept.rowsIn(first, end);
    }

    List<SpillFile.Chunk> chunksOf(int first, int end) {
      return spilled.subList(first, end).stream().flatMap(List::stream).toList();
    }

    boolean finish() {
      // Once there was no room for all, the parts need the memory more than the last rows do.
      if (file.isUsed()) {
        spill();
      }
      kept.endRun();
      var _ = reservation.tryResize(kept.retainedBytes());
      return true;
    }
  }
}
