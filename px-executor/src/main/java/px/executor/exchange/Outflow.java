package px.executor.exchange;

import java.util.ArrayList;
import java.util.List;
import px.executor.run.Sink;
import px.executor.vector.Batch;
import px.executor.vector.Selection;
import px.executor.vector.VectorBuilder;
import px.motion.Outbox;
import px.plan.Kind;

/**
 * One segment's rows for receivers that all get the same ones, in order. It joins small batches and
 * splits huge ones, so that a parcel is worth its cost and still fits a window or two.
 */
final class Outflow implements Sink {
  private static final int SMALL_ROWS = Batch.CAPACITY / 4;
  private static final int ENOUGH_ROWS = Batch.CAPACITY - SMALL_ROWS;
  private static final int LARGE_BYTES = 1 << 20;

  /** The first few go at once, however small: a LIMIT may be waiting for just those. */
  private static final int EAGER_PARCELS = 16;

  /** Each write wakes two or three threads, so parcels leave several at a time. */
  private static final int BURST_BYTES = 64 << 10;

  private final List<Kind> kinds;
  private final List<Outbox> receivers;
  private final BatchEncoder encoder;
  private List<VectorBuilder> held = List.of();
  private int heldRows;
  private long heldBytes;
  private long parcels;
  private final List<byte[]> burst = new ArrayList<>();
  private long burstBytes;
  private long bytesSent;

  Outflow(List<Kind> kinds, List<Outbox> receivers, BatchEncoder encoder) {
    this.kinds = kinds;
    this.receivers = receivers;
    this.encoder = encoder;
  }

  @Override
  public boolean accept(Batch batch) {
    if (!isWanted()) {
      return false;
    }
    long bytes = batch.entryBytes();
    if (bytes > LARGE_BYTES && batch.size() > 1) {
      return Selection.inHalves(batch, kinds, this::accept);
    }
    if (batch.size() >= SMALL_ROWS || parcels < EAGER_PARCELS) {
      sendHeld();
      send(batch);
    } else {
      hold(batch, bytes);
    }
    return isWanted();
  }

  boolean isWanted() {
    for (Outbox receiver : receivers) {
      if (receiver.isWanted()) {
        return true;
      }
    }
    return false;
  }

  void flush() {
    sendHeld();
    release();
  }

  private void sendHeld() {
    if (heldRows > 0) {
      send(Batch.of(held.stream().map(VectorBuilder::vector).toList(), heldRows));
      held.forEach(VectorBuilder::clear);
      heldRows = 0;
      heldBytes = 0;
    }
  }

  long bytesSent() {
    return bytesSent;
  }

  private void hold(Batch batch, long bytes) {
    if (held.isEmpty()) {
      held = kinds.stream().map(VectorBuilder::new).toList();
    }
    for (int channel = 0; channel < held.size(); channel++) {
      held.get(channel).append(batch.vector(channel), batch.size());
    }
    heldRows += batch.size();
    heldBytes += bytes;
    if (heldRows >= ENOUGH_ROWS || heldBytes >= LARGE_BYTES) {
      sendHeld();
    }
  }

  private void send(Batch batch) {
    byte[] parcel = encoder.encode(batch);
    burst.add(parcel);
    burstBytes += parcel.length;
    if (++parcels <= EAGER_PARCELS || burstBytes >= BURST_BYTES) {
      release();
    }
  }

  private void release() {
    for (Outbox receiver : receivers) {
      if (!burst.isEmpty() && receiver.send(burst.toArray(byte[][]::new))) {
        bytesSent += burstBytes;
      }
    }
    burst.clear();
    burstBytes = 0;
  }
}
