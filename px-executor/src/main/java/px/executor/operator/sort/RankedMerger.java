package px.executor.operator.sort;

import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import px.executor.exchange.BatchDecoder;
import px.executor.rows.Channels;
import px.executor.rows.RowBuffer;
import px.executor.rows.Rows;
import px.executor.run.Execution;
import px.executor.run.Sink;
import px.executor.vector.Batch;
import px.plan.Column;
import px.plan.Plan;
import px.plan.SortKey;

/**
 * Merges sorted streams whose order only PostgreSQL knows. Ranks from different calls cannot be
 * compared, so each step sorts the next rows of all streams together. Whatever comes before the
 * first row that a stream has to be continued from is final; the rest joins the next step.
 */
final class RankedMerger {
  private static final int ENDED = -1;

  private final List<Supplier<byte @Nullable []>> streams;
  private final List<SortKey> keys;
  private final int[] keyChannels;
  private final Execution execution;
  private final RowBuffer buffer;
  private final BatchDecoder decoder;

  /** How many of each stream's rows are in the buffer. */
  private final int[] buffered;

  /** How many rows each stream brings to a step; {@link #ENDED} once it has brought its last. */
  private final int[] quotas;

  /** For each row in the buffer. */
  private int[] streamOf = new int[0];

  RankedMerger(
      List<Supplier<byte @Nullable []>> streams,
      List<Column> layout,
      List<SortKey> keys,
      Execution execution) {
    this.streams = streams;
    this.keys = keys;
    this.keyChannels = Channels.of(keys.stream().map(SortKey::column).toList(), layout);
    this.execution = execution;
    this.buffer = new RowBuffer(Column.kinds(layout));
    this.decoder = new BatchDecoder(Column.kinds(layout));
    this.buffered = new int[streams.size()];
    this.quotas = new int[streams.size()];
    Arrays.fill(quotas, 1);
  }

  void run(Sink sink) {
    try (var reservation = execution.memory().reserve()) {
      do {
        for (int stream = 0; stream < quotas.length; stream++) {
          topUp(stream);
          reservation.resize(buffer.retainedBytes() + (long) Sorter.BYTES_PER_ROW * buffer.size());
        }
      } while (buffer.size() > 0 && step(sink));
    }
  }

  private void topUp(int stream) {
    while (buffered[stream] < quotas[stream]) {
      byte[] chunk = streams.get(stream).get();
      if (chunk == null) {
        quotas[stream] = ENDED;
        return;
      }
      Batch batch = decoder.decode(chunk);
      int start = buffer.size();
      buffer.append(batch);
      streamOf = Arrays.copyOf(streamOf, buffer.size());
      Arrays.fill(streamOf, start, buffer.size(), stream);
      buffered[stream] += batch.size();
      quotas[stream] = batch.size();
    }
  }

  private boolean step(Sink sink) {
    Rows rows = buffer.take();
    int[] order =
        Sorter.sort(
                keys,
                Channels.vectors(rows, keyChannels),
                rows.size(),
                Plan.Limit.ALL,
                execution.services().replica())
            .order();
    int done = 0;
    while (done < order.length) {
      int stream = streamOf[order[done++]];
      if (--buffered[stream] == 0 && quotas[stream] != ENDED) {
        break;
      }
    }
    int[] sources = streamOf;
    streamOf = Arrays.stream(order, done, order.length).map(row -> sources[row]).toArray();
    rows.sendTo(order, done, order.length, buffer.appending());
    return rows.sendTo(order, 0, done, sink);
  }
}
