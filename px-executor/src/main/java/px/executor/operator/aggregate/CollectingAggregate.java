package px.executor.operator.aggregate;

import java.util.ArrayList;
import java.util.List;
import px.executor.hash.KeyTable;
import px.executor.rows.Channels;
import px.executor.rows.Rows;
import px.executor.rows.WholeParts;
import px.executor.run.Execution;
import px.executor.run.Producer;
import px.executor.run.Sinks;
import px.executor.vector.Vector;
import px.plan.AggregateCall;
import px.plan.Column;
import px.plan.Plan;

/**
 * Aggregates that must see a group's rows together, or that need PostgreSQL. It collects its input
 * in partitions by key, and then takes a whole partition at a time.
 */
final class CollectingAggregate implements Producer {
  private static final int WORKING_BYTES_PER_ROW = 64;

  private final Plan.Aggregate plan;
  private final Producer input;
  private final Execution execution;
  private final List<Column> layout;

  CollectingAggregate(Plan.Aggregate plan, Producer input, Execution execution) {
    this.plan = plan;
    this.input = input;
    this.execution = execution;
    this.layout = plan.input().outputs();
  }

  @Override
  public void run(Sinks sinks) {
    new WholeParts(
            execution,
            rows -> rows.retainedBytes() + (long) WORKING_BYTES_PER_ROW * rows.size(),
            this::aggregate,
            sinks)
        .run(plan, input, plan.keys());
  }

  private Rows aggregate(Rows rows) {
    var calls = new GroupedCalls(layout, execution);
    int[] groups = new int[rows.size()];
    Rows keys = new Rows(List.of(), 1);
    if (!plan.keys().isEmpty()) {
      Rows comparable = calls.equatable(plan.keys(), rows);
      var table = new KeyTable(comparable.kinds());
      groups = table.assignAll(comparable);
      keys =
          new Rows(Channels.vectors(rows, Channels.of(plan.keys(), layout)), rows.size())
              .pick(GroupedCalls.firstRows(groups, table.size()), table.size());
    }
    List<Vector> results = new ArrayList<>();
    for (AggregateCall call : plan.calls()) {
      execution.checkFailure();
      results.add(calls.evaluate(call, rows, groups, keys.size()));
    }
    return keys.with(results);
  }
}
