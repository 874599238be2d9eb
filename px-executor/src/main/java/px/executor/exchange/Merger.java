package px.executor.exchange;

import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import px.executor.run.Sink;
import px.executor.vector.Batch;
import px.executor.vector.Values;
import px.executor.vector.Vector;
import px.executor.vector.VectorBuilder;
import px.plan.Column;
import px.plan.Kind;
import px.plan.SortKey;

/** Merges sorted streams of encoded batches into one. */
public final class Merger {
  /** Wide rows go on before a whole batch of them has piled up. */
  private static final int ENOUGH_BYTES = 1 << 20;

  private final List<Supplier<byte @Nullable []>> streams;
  private final List<Kind> kinds;
  private final SortKey[] keys;
  private final int[] keyChannels;
  private final List<VectorBuilder> merged;
  private int rows;
  private long bytes;

  /** Each stream gives null at its end. */
  public Merger(
      List<Supplier<byte @Nullable []>> streams, List<Column> columns, List<SortKey> keys) {
    this.streams = streams;
    this.kinds = Column.kinds(columns);
    this.keys = keys.toArray(SortKey[]::new);
    this.keyChannels = keys.stream().map(SortKey::column).mapToInt(columns::indexOf).toArray();
    this.merged = kinds.stream().map(VectorBuilder::new).toList();
  }

  /** The next row of one sender. */
  private final class Cursor {
    final int sender;
    final BatchDecoder batch = new BatchDecoder(kinds);
    final Vector[] vectors = new Vector[kinds.size()];
    int row;
    int bytesPerRow;

    Cursor(int sender) {
      this.sender = sender;
    }

    boolean advance() {
      if (++row < batch.size()) {
        return true;
      }
      byte[] parcel = streams.get(sender).get();
      if (parcel == null) {
        return false;
      }
      batch.decode(parcel);
      bytesPerRow = parcel.length / Math.max(1, batch.size());
      for (int channel = 0; channel < vectors.length; channel++) {
        vectors[channel] = batch.vector(channel);
      }
      row = 0;
      return true;
    }
  }

  public void run(Sink sink) {
    var waiting = new PriorityQueue<>(this::compare);
    for (int sender = 0; sender < streams.size(); sender++) {
      var cursor = new Cursor(sender);
      if (cursor.advance()) {
        waiting.add(cursor);
      }
    }
    for (Cursor first = waiting.poll(); first != null; first = waiting.poll()) {
      Cursor second = waiting.peek();
      boolean more;
      do {
        take(first);
        if ((rows == Batch.CAPACITY || bytes >= ENOUGH_BYTES) && !emit(sink)) {
          return;
        }
        more = first.advance();
      } while (more && (second == null || compare(first, second) <= 0));
      if (more) {
        waiting.add(first);
      }
    }
    if (rows > 0) {
      emit(sink);
    }
  }

  private void take(Cursor cursor) {
    for (int channel = 0; channel < cursor.vectors.length; channel++) {
      merged.get(channel).appendRow(cursor.vectors[channel], cursor.row);
    }
    rows++;
    bytes += cursor.bytesPerRow;
  }

  private boolean emit(Sink sink) {
    boolean wanted =
        sink.accept(Batch.of(merged.stream().map(VectorBuilder::vector).toList(), rows));
    merged.forEach(VectorBuilder::clear);
    bytes = 0;
    rows = 0;
    return wanted;
  }

  private int compare(Cursor a, Cursor b) {
    for (int i = 0; i < keys.length; i++) {
      int channel = keyChannels[i];
      int order = Values.compare(keys[i], a.vectors[channel], a.row, b.vectors[channel], b.row);
      if (order != 0) {
        return order;
      }
    }
    return 0;
  }
}
