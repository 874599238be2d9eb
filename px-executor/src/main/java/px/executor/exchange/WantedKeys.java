package px.executor.exchange;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import px.executor.run.KeyFilter;
import px.executor.vector.Batch;
import px.executor.vector.VectorBuilder;
import px.motion.Exchange;
import px.motion.Inbox;
import px.motion.Link;
import px.motion.Outbox;
import px.plan.Column;
import px.plan.Plan;
import px.plan.value.ValueBuffer;

/**
 * The way back along a {@link Plan.Motion#filtered filtered} motion. Each receiving node tells
 * every sender, once, which keys it could use, and the senders scan for those that any node could.
 *
 * <pre>
 * parcel: for each column that has a filter, int channel, int length, a batch of its keys;
 *         or the single byte 0 from a node that wants no rows at all
 * </pre>
 */
final class WantedKeys {
  private static final byte[] NO_ROWS = {0};

  private final List<Column> columns;
  private final Inbox inbox;
  private final List<Outbox> outboxes;
  private final AtomicBoolean told = new AtomicBoolean();

  WantedKeys(Plan.Motion motion, Exchange exchange, List<Link> workers) {
    int channel = -motion.slice();
    this.columns = motion.outputs();
    this.inbox = exchange.inbox(channel, workers);
    this.outboxes = workers.stream().map(worker -> exchange.outbox(channel, worker)).toList();
  }

  void tell(List<KeyFilter> filters) {
    var parcel = new ValueBuffer();
    for (int channel = 0; channel < columns.size(); channel++) {
      Column column = columns.get(channel);
      Optional<KeyFilter> tightest =
          filters.stream()
              .filter(filter ->
                  filter.column().equals(column) && filter.count() <= Plan.Motion.MOST_KEYS)
              .min(Comparator.comparingInt(KeyFilter::count));
      if (tightest.isPresent()) {
        byte[] keys =
            new BatchEncoder()
                .encode(Batch.of(List.of(tightest.get().keys()), tightest.get().count()));
        parcel.putInt(channel);
        parcel.putInt(keys.length);
        parcel.put(keys);
      }
    }
    sendOnce(parcel.toByteArray());
  }

  /** Does nothing after {@link #tell}. */
  void wantNoRows() {
    sendOnce(NO_ROWS);
  }

  private void sendOnce(byte[] parcel) {
    if (told.compareAndSet(false, true)) {
      for (Outbox outbox : outboxes) {
        outbox.send(parcel);
        outbox.end();
      }
    }
  }

  /** Waits for every node. A column has a filter only if all that want rows have one for it. */
  List<KeyFilter> await() {
    Map<Integer, List<byte[]>> batches = new HashMap<>();
    int wanting = 0;
    for (byte[] parcel = inbox.receive(); parcel != null; parcel = inbox.receive()) {
      if (!Arrays.equals(parcel, NO_ROWS)) {
        wanting++;
        for (ByteBuffer in = ByteBuffer.wrap(parcel); in.hasRemaining(); ) {
          List<byte[]> ofColumn = batches.computeIfAbsent(in.getInt(), _ -> new ArrayList<>());
          ofColumn.add(new byte[in.getInt()]);
          in.get(ofColumn.getLast());
        }
      }
    }
    List<KeyFilter> filters = new ArrayList<>();
    for (Map.Entry<Integer, List<byte[]>> column : batches.entrySet()) {
      if (column.getValue().size() == wanting) {
        filters.add(union(columns.get(column.getKey()), column.getValue()));
      }
    }
    return filters;
  }

  private static KeyFilter union(Column column, List<byte[]> batches) {
    var keys = new VectorBuilder(column.type().kind());
    var batch = new BatchDecoder(List.of(column.type().kind()));
    for (byte[] encoded : batches) {
      keys.append(batch.decode(encoded).vector(0), batch.size());
    }
    return KeyFilter.of(column, keys.build(), keys.size());
  }
}
