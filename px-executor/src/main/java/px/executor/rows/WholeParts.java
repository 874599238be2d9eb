package px.executor.rows;

import java.util.List;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import px.executor.run.Execution;
import px.executor.run.Producer;
import px.executor.run.Sinks;
import px.plan.Column;
import px.plan.Plan;
import px.plan.Plans;

/**
 * The work of an operator that needs all rows with equal keys at hand. There is always a part, even
 * if it is empty.
 */
public class WholeParts implements PartByPart.Work {
  private final Execution execution;
  private final ToLongFunction<RowBuffer> bytesNeeded;
  private final UnaryOperator<Rows> step;
  private final Sinks sinks;

  /** It outputs what {@code step} makes of each part, for which it takes {@code bytesNeeded}. */
  public WholeParts(
      Execution execution,
      ToLongFunction<RowBuffer> bytesNeeded,
      UnaryOperator<Rows> step,
      Sinks sinks) {
    this.execution = execution;
    this.bytesNeeded = bytesNeeded;
    this.step = step;
    this.sinks = sinks;
  }

  /** Collects the input of a plan node, and works through it. */
  public final void run(Plan plan, Producer input, List<Column> keys) {
    List<Column> layout = Plans.inputs(plan).getFirst().outputs();
    int[] hashable =
        Channels.of(keys.stream().filter(key -> key.type().equatesNatively()).toList(), layout);
    try (var partitions = new Partitions(execution, plan, Column.kinds(layout), hashable)) {
      input.run(partitions.sinks());
      PartByPart.run(execution, List.of(partitions), this);
    }
  }

  @Override
  public final PartByPart.Outcome attempt(int segment, List<Partitions.Part> part) {
    try (var reservation = execution.memory().reserve()) {
      Rows rows = part.getFirst().tryLoad(reservation, bytesNeeded);
      return rows == null
          ? PartByPart.Outcome.TOO_LARGE
          : PartByPart.Outcome.of(output(rows, segment));
    }
  }

  @Override
  public boolean runIndivisible(List<Partitions.Part> part) {
    try (var reservation = execution.memory().reserve()) {
      return output(part.getFirst().load(reservation, bytesNeeded), 0);
    }
  }

  private boolean output(Rows rows, int segment) {
    return step.apply(rows).sendTo(execution.checking(sinks.of(segment)));
  }
}
