package px.executor.operator.aggregate;

import java.util.List;
import px.executor.rows.Channels;
import px.executor.vector.Batch;
import px.executor.vector.Heap;
import px.executor.vector.Vector;
import px.plan.AggregateCall;
import px.plan.Column;
import px.plan.Kind;

/**
 * Gives an accumulator its values: the call's argument, with NULL where its FILTER rejects the row.
 * Two floats come as one value of sixteen bytes.
 */
final class Argument {
  private static final int NONE = -1;

  private final int channel;
  private final int second;
  private final int filter;
  private final Vector masked;
  private final Vector pairs = new Vector(Kind.BYTEA, 0);

  Argument(AggregateCall call, List<Column> layout) {
    Column argument = call.arguments().isEmpty() ? null : call.arguments().getFirst();
    Column condition = call.filter();
    channel = argument == null ? NONE : Channels.of(argument, layout);
    second = call.arguments().size() == 2 ? Channels.of(call.arguments().getLast(), layout) : NONE;
    filter = condition == null ? NONE : Channels.of(condition, layout);
    masked = new Vector(argument == null ? Kind.BOOL : argument.type().kind(), 0);
  }

  /** Of any number of rows. */
  Vector of(Batch batch) {
    return second == NONE ? first(batch) : paired(first(batch), batch.vector(second), batch.size());
  }

  private Vector paired(Vector firsts, Vector seconds, int count) {
    pairs.ensureCapacity(count);
    long[] codes = pairs.reset();
    Heap heap = pairs.writableHeap();
    for (int row = 0; row < count; row++) {
      int at = heap.reserve(2 * Long.BYTES);
      Heap.WORD.set(heap.bytes(), at, firsts.words()[row]);
      Heap.WORD.set(heap.bytes(), at + Long.BYTES, seconds.words()[row]);
      codes[row] = heap.commit(at + 2 * Long.BYTES);
    }
    pairs.addNulls(firsts, count);
    pairs.addNulls(seconds, count);
    return pairs;
  }

  private Vector first(Batch batch) {
    if (filter == NONE) {
      // count(*) only asks which rows are NULL, and the unused vector has none.
      return channel == NONE ? masked : batch.vector(channel);
    }
    int count = batch.size();
    masked.ensureCapacity(count);
    if (channel == NONE) {
      masked.reset();
    } else {
      masked.slice(batch.vector(channel), 0, count);
    }
    Vector condition = batch.vector(filter);
    long[] truths = condition.words();
    boolean[] nulls = masked.writableNulls();
    for (int i = 0; i < count; i++) {
      nulls[i] |= truths[i] == 0;
    }
    masked.addNulls(condition, count);
    return masked;
  }
}
