package px.executor.rows;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import px.catalog.SqlError;
import px.catalog.SqlState;
import px.executor.exchange.BatchDecoder;
import px.executor.exchange.BatchEncoder;
import px.executor.run.Execution;
import px.executor.run.Sink;
import px.executor.vector.Batch;
import px.executor.vector.Selection;
import px.plan.Kind;
import px.plan.Plan;
import px.plan.ProcessReport;

/**
 * A temporary file of batches, made on the first write. It has no name from the moment it is open,
 * so not even a crash leaves it behind. One thread writes; afterwards any may read.
 */
public final class SpillFile implements AutoCloseable {
  private static final int CHUNKS_PER_LIMIT = 256;

  private final Execution execution;
  private final Plan owner;
  private final List<Kind> kinds;
  private @Nullable FileChannel channel;
  private long length;

  /** Where one batch lies. */
  public record Chunk(long offset, int length) {}

  /** The owner is the plan node whose spill this counts as. */
  public SpillFile(Execution execution, Plan owner, List<Kind> kinds) {
    this.execution = execution;
    this.owner = owner;
    this.kinds = kinds;
  }

  public boolean isUsed() {
    return length > 0;
  }

  /** About the most that a chunk of several rows decodes to: many may be read side by side. */
  public long chunkBytes() {
    return Math.clamp(execution.memory().limit() / CHUNKS_PER_LIMIT, 1 << 14, 1 << 20);
  }

  /** A sink that writes each batch and notes its place in the list. */
  public Sink appendingTo(List<Chunk> chunks) {
    var encoder = new BatchEncoder();
    return batch -> append(batch, encoder, chunks);
  }

  private boolean append(Batch batch, BatchEncoder encoder, List<Chunk> chunks) {
    long bytes = (long) Long.BYTES * batch.size() * batch.width() + batch.entryBytes();
    if (bytes > chunkBytes() && batch.size() > 1) {
      return Selection.inHalves(batch, kinds, half -> append(half, encoder, chunks));
    }
    chunks.add(write(encoder.encode(batch)));
    return true;
  }

  /** Sends those batches, and tells whether the sink wants more. */
  public boolean sendTo(List<Chunk> chunks, Sink sink) {
    var decoder = new BatchDecoder(kinds);
    for (Chunk chunk : chunks) {
      if (!sink.accept(decoder.decode(read(chunk)))) {
        return false;
      }
    }
    return true;
  }

  /** Gives those batches one by one, still encoded, and then null. */
  public Supplier<byte @Nullable []> reader(List<Chunk> chunks) {
    Iterator<Chunk> remaining = chunks.iterator();
    return () -> remaining.hasNext() ? read(remaining.next()) : null;
  }

  private Chunk write(byte[] bytes) {
    execution.checkFailure();
    var chunk = new Chunk(length, bytes.length);
    try {
      if (channel == null) {
        Path folder = Files.createDirectories(execution.memory().spillFolder());
        channel =
            FileChannel.open(
                Files.createTempFile(folder, "px-", ".spill"),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
      }
      for (ByteBuffer rest = ByteBuffer.wrap(bytes); rest.hasRemaining(); ) {
        length += channel.write(rest, length);
      }
    } catch (IOException e) {
      throw new SqlError(SqlState.DISK_FULL, "could not write to temporary file: " + e.getMessage())
          .withHint(
              "Free space in the PX worker's temporary folder, or raise polar_px_query_memory.");
    }
    execution.profile().count(owner, ProcessReport.Counter.SPILLED_BYTES, bytes.length);
    return chunk;
  }

  private byte[] read(Chunk chunk) {
    execution.checkFailure();
    ByteBuffer bytes = ByteBuffer.allocate(chunk.length);
    try {
      while (bytes.hasRemaining()) {
        if (Objects.requireNonNull(channel).read(bytes, chunk.offset + bytes.position()) < 0) {
          throw new IOException("a temporary file ended early");
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.array();
  }

  @Override
  public void close() {
    try {
      if (channel != null) {
        channel.close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
