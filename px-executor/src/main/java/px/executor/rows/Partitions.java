package px.executor.rows;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import px.executor.run.Execution;
import px.executor.run.Memory;
import px.executor.run.PerSegment;
import px.executor.run.Producer;
import px.executor.run.Sink;
import px.executor.run.Sinks;
import px.executor.vector.Batch;
import px.executor.vector.Hashes;
import px.executor.vector.LazyBatch;
import px.plan.Column;
import px.plan.Kind;
import px.plan.Plan;
import px.plan.Plans;
import px.plan.ProcessReport;

/**
 * Rows divided by a hash of some columns, so that an operator can take them a part at a time. They
 * stay in memory while the query's account allows it.
 */
public final class Partitions implements AutoCloseable {
  public static final int BUCKETS = 128;

  /** A part of this size stays in the processor's cache. */
  private static final int ROWS_PER_PART = 32 * 1024;

  private static final int BOOKKEEPING_BYTES_PER_ROW = 5;

  private final Execution execution;
  private final Plan owner;
  private final List<Kind> kinds;
  private final int[] keys;
  private final PerSegment<Writer> writers;

  /** The owner is the plan node whose memory and spill this counts as. */
  public Partitions(Execution execution, Plan owner, List<Kind> kinds, int[] keys) {
    this.execution = execution;
    this.owner = owner;
    this.kinds = kinds;
    this.keys = keys;
    this.writers = new PerSegment<>(execution, _ -> new Writer());
  }

  /**
   * Collects a plan node's input, and outputs what {@code step} makes of each part. Rows with equal
   * keys are in one part. There is always a part, even if it is empty.
   */
  public static void process(
      Execution execution,
      Plan plan,
      Producer input,
      List<Column> keys,
      int workingBytesPerRow,
      UnaryOperator<Rows> step,
      Sinks sinks) {
    List<Column> layout = Plans.inputs(plan).getFirst().outputs();
    int[] hashable =
        Channels.of(keys.stream().filter(key -> key.type().equatesNatively()).toList(), layout);
    try (var partitions = new Partitions(execution, plan, LazyBatch.kindsOf(layout), hashable)) {
      input.run(partitions.sinks());
      int parts = partitions.finish();
      execution.share(
          parts,
          (segment, part) -> {
            try (var reservation = execution.memory().reserve()) {
              Rows rows = partitions.load(part, parts, reservation, workingBytesPerRow);
              return step.apply(rows).sendTo(execution.checking(sinks.of(segment)));
            }
          });
    }
  }

  public Sinks sinks() {
    return writers::get;
  }

  /** Ends the writing, and tells into how many parts to divide the rows: a power of two. */
  public int finish() {
    List<Writer> all = writers.all();
    execution.share(all.size(), (_, piece) -> all.get(piece).finish());
    if (keys.length == 0) {
      return 1;
    }
    if (all.stream().anyMatch(writer -> writer.file.isUsed())) {
      return BUCKETS;
    }
    long rows = all.stream().mapToLong(writer -> writer.kept.rows.size()).sum();
    return Math.clamp(Long.highestOneBit(2 * rows / ROWS_PER_PART), 1, BUCKETS);
  }

  /** Sends one of so many parts, and tells whether the sink wants more. */
  public boolean read(int part, int parts, Sink sink) {
    int first = part * (BUCKETS / parts);
    int end = first + BUCKETS / parts;
    for (Writer writer : writers.all()) {
      for (List<SpillFile.Chunk> chunks : writer.spilled.subList(first, end)) {
        if (!writer.file.sendTo(chunks, sink)) {
          return false;
        }
      }
      if (!writer.kept.send(first, end, sink)) {
        return false;
      }
    }
    return true;
  }

  /** One part as a whole, with room reserved for it and for so many more bytes a row. */
  public Rows load(int part, int parts, Memory.Reservation reservation, int extraBytesPerRow) {
    var buffer = new RowBuffer(kinds);
    read(
        part,
        parts,
        batch -> {
          execution.checkFailure();
          buffer.append(batch);
          reservation.resize(buffer.retainedBytes() + (long) extraBytesPerRow * buffer.size());
          return true;
        });
    return buffer.take();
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
    final RowBuffer buffer = new RowBuffer(kinds);
    final Memory.Reservation reservation = execution.memory().reserve();
    final SpillFile file = new SpillFile(execution, owner, kinds);
    final List<List<SpillFile.Chunk>> spilled =
        Stream.<List<SpillFile.Chunk>>generate(ArrayList::new).limit(BUCKETS).toList();
    final long[] hashes = new long[Batch.CAPACITY];
    byte[] buckets = new byte[Batch.CAPACITY];
    Bucketed kept = new Bucketed(buffer.take(), buckets);

    @Override
    public boolean accept(Batch batch) {
      int start = buffer.size();
      if (start + batch.size() > buckets.length) {
        buckets = Arrays.copyOf(buckets, 2 * buckets.length);
      }
      Hashes.ofRows(batch, keys, hashes);
      for (int i = 0, count = batch.size(); i < count; i++) {
        buckets[start + i] = (byte) ((hashes[i] >>> 40) & (BUCKETS - 1));
      }
      buffer.append(batch);
      if (!reservation.tryResize(
          buffer.retainedBytes() + (long) BOOKKEEPING_BYTES_PER_ROW * buffer.size())) {
        spill();
      }
      return true;
    }

    void spill() {
      var bucketed = new Bucketed(buffer.take(), buckets);
      for (int bucket = 0; bucket < BUCKETS; bucket++) {
        bucketed.send(bucket, bucket + 1, file.appendingTo(spilled.get(bucket)));
      }
      reservation.resize(0);
    }

    boolean finish() {
      // Once there was no room for all, the parts need the memory more than the last rows do.
      if (file.isUsed()) {
        spill();
      }
      kept = new Bucketed(buffer.take(), buckets);
      return true;
    }
  }

  /** Rows with an order that puts those of each bucket together. */
  private static final class Bucketed {
    final Rows rows;
    final int[] order;
    final int[] starts = new int[BUCKETS + 1];

    Bucketed(Rows rows, byte[] buckets) {
      this.rows = rows;
      this.order = new int[rows.size()];
      for (int row = 0; row < order.length; row++) {
        starts[buckets[row] + 1]++;
      }
      for (int bucket = 0; bucket < BUCKETS; bucket++) {
        starts[bucket + 1] += starts[bucket];
      }
      int[] next = starts.clone();
      for (int row = 0; row < order.length; row++) {
        order[next[buckets[row]]++] = row;
      }
    }

    boolean send(int first, int end, Sink sink) {
      return end - first == BUCKETS
          ? rows.sendTo(sink)
          : rows.sendTo(order, starts[first], starts[end], sink);
    }
  }
}
