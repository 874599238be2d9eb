package px.executor.operator.window;

import java.util.ArrayList;
import java.util.List;
import px.executor.operator.sort.Sorter;
import px.executor.rows.Rows;
import px.executor.rows.WholeParts;
import px.executor.run.Execution;
import px.executor.run.Producer;
import px.executor.run.Sinks;
import px.executor.vector.Vector;
import px.plan.Plan;
import px.plan.WindowCall;

/** Computes window functions over whole partitions, as many at a time as hash alike. */
public final class Window implements Producer {
  private static final int WORKING_BYTES_PER_ROW = Sorter.BYTES_PER_ROW + 64;

  private final Plan.Window plan;
  private final Producer input;
  private final Execution execution;

  public Window(Plan.Window plan, Producer input, Execution execution) {
    this.plan = plan;
    this.input = input;
    this.execution = execution;
  }

  @Override
  public void run(Sinks sinks) {
    new WholeParts(execution, WORKING_BYTES_PER_ROW, this::compute, sinks)
        .run(plan, input, plan.partition());
  }

  private Rows compute(Rows unsorted) {
    var sorted = new SortedPartitions(plan, unsorted, execution.services().replica());
    List<Vector> results = new ArrayList<>();
    for (WindowCall call : plan.calls()) {
      execution.checkFailure();
      results.add(
          switch (call) {
            case WindowCall.BuiltIn builtIn -> new BuiltIns(builtIn, sorted).compute();
            case WindowCall.Aggregated aggregated ->
                new FrameAggregate(aggregated, sorted, execution).compute();
          });
    }
    return sorted.rows.with(results);
  }
}
