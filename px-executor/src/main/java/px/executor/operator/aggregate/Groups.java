package px.executor.operator.aggregate;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import px.executor.hash.KeyTable;
import px.executor.rows.Channels;
import px.executor.rows.Rows;
import px.executor.vector.Batch;
import px.executor.vector.Vector;
import px.plan.AggregateCall;
import px.plan.Column;
import px.plan.Plan;

/** One thread's groups and their running aggregates. */
final class Groups {
  private final @Nullable KeyTable table;
  private final int[] keyChannels;
  private final int[] resultKeyChannels;
  private final List<Argument> arguments;
  private final List<Accumulator> accumulators;
  private final int[] ids = new int[Batch.CAPACITY];
  private final List<AggregateCall> calls;

  Groups(Plan.Aggregate plan) {
    List<Column> layout = plan.input().outputs();
    table = plan.keys().isEmpty() ? null : KeyTable.of(plan.keys());
    keyChannels = Channels.of(plan.keys(), layout);
    resultKeyChannels = IntStream.range(0, keyChannels.length).toArray();
    arguments = plan.calls().stream().map(call -> new Argument(call, layout)).toList();
    calls = plan.calls();
    accumulators = plan.calls().stream().map(Accumulator::of).toList();
  }

  int size() {
    return table == null ? 1 : table.size();
  }

  /** Adds rows of the aggregate's input. */
  void add(Batch batch) {
    assign(batch, keyChannels);
    for (int i = 0; i < accumulators.size(); i++) {
      accumulators.get(i).add(arguments.get(i).of(batch), ids, batch.size(), size());
    }
  }

  /** The results as if each row were a group of its own, which a partial step may always send. */
  Batch ungrouped(Batch batch) {
    Arrays.setAll(ids, row -> row);
    List<Vector> columns = new ArrayList<>(Channels.vectors(batch, keyChannels));
    for (int i = 0; i < calls.size(); i++) {
      Accumulator each = Accumulator.of(calls.get(i));
      each.add(arguments.get(i).of(batch), ids, batch.size(), batch.size());
      columns.add(each.results(batch.size()));
    }
    return Batch.of(columns, batch.size());
  }

  /** How many of the last batch's rows fell into groups below that one. */
  int rowsInGroupsBelow(int group, int count) {
    int rows = 0;
    for (int i = 0; i < count; i++) {
      rows += (ids[i] - group) >>> 31;
    }
    return rows;
  }

  /** Adds the results of other groups of the same aggregate. */
  void merge(Batch results) {
    assign(results, resultKeyChannels);
    for (int i = 0; i < accumulators.size(); i++) {
      accumulators
          .get(i)
          .merge(results.vector(keyChannels.length + i), ids, results.size(), size());
    }
  }

  private void assign(Batch batch, int[] channels) {
    if (table != null) {
      table.assign(Channels.vectors(batch, channels), batch.size(), ids);
    }
  }

  /** The keys and aggregates. It takes no more after this. */
  Rows results() {
    Rows keys = table == null ? new Rows(List.of(), 1) : table.keys();
    return keys.with(
        accumulators.stream().map(accumulator -> accumulator.results(size())).toList());
  }

  long retainedBytes() {
    long bytes = table == null ? 0 : table.retainedBytes();
    for (Accumulator accumulator : accumulators) {
      bytes += accumulator.retainedBytes();
    }
    return bytes;
  }
}
