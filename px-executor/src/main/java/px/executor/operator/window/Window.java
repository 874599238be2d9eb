package px.executor.operator.window;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import px.executor.operator.aggregate.RangeAggregates;
import px.executor.operator.sort.Sort;
import px.executor.rows.Partitions;
import px.executor.rows.RowBuffer;
import px.executor.rows.Rows;
import px.executor.rows.SpillFile;
import px.executor.rows.WholeParts;
import px.executor.run.Execution;
import px.executor.run.Producer;
import px.executor.run.Sink;
import px.executor.run.Sinks;
import px.executor.vector.Vector;
import px.plan.Plan;
import px.plan.WindowCall;

/**
 * Computes window functions over whole partitions, as many at a time as hash alike. A partition
 * that does not fit in memory is sorted on disk, and computed in a pass forward and a pass
 * backward.
 */
public final class Window implements Producer {
  private static final int FRAME_BYTES_PER_ROW = 64;

  private final Plan.Window plan;
  private final Producer input;
  private final Execution execution;

  public Window(Plan.Window plan, Producer input, Execution execution) {
    this.plan = plan;
    this.input = input;
    this.execution = execution;
  }

  /** Whether a partition of any size can be computed, given offsets of a moderate size. */
  public static boolean canSpill(Plan.Window plan) {
    return plan.calls().stream()
        .noneMatch(call -> Dependence.of(call) == Dependence.NEVER || copiesFrames(call));
  }

  private static boolean copiesFrames(WindowCall call) {
    return call instanceof WindowCall.Aggregated(var aggregate, _)
        && !RangeAggregates.supports(aggregate);
  }

  @Override
  public void run(Sinks sinks) {

    new WholeParts(execution, rows -> bytesNeeded(plan, rows), this::compute, sinks) {
      @Override
      public boolean runIndivisible(List<Partitions.Part> part) {
        return switch (attempt(0, part)) {
          case MORE_WANTED -> true;
          case NO_MORE_WANTED -> false;
          case TOO_LARGE -> {
            OptionalLong reach = Dependence.reach(plan, part.getFirst());
            yield reach.isPresent()
                ? computeInSlabs(part.getFirst(), reach.getAsLong(), sinks.of(0))
                : super.runIndivisible(part);
          }
        };
      }
    }.run(plan, input, plan.partition());
  }

  /** The rows, their sorting, and then their sorted copy with its frames and results. */
  static long bytesNeeded(Plan.Window plan, RowBuffer rows) {
    return SortedPartitions.bytesToSort(plan, rows)
        + (FRAME_BYTES_PER_ROW + (long) Long.BYTES * plan.outputs().size()) * rows.size();
  }

  private Rows compute(Rows unsorted) {
    var sorted = SortedPartitions.of(plan, unsorted, execution.services().replica());
    return sorted.rows.with(
        plan.calls().stream().map(call -> compute(call, sorted, execution)).toList());
  }

  static Vector compute(WindowCall call, SortedPartitions sorted, Execution execution) {
    execution.checkFailure();
    return switch (call) {
      case WindowCall.BuiltIn builtIn -> new BuiltIns(builtIn, sorted).compute();
      case WindowCall.Aggregated aggregated ->
          new FrameAggregate(aggregated, sorted, execution).compute();
    };
  }

  private boolean computeInSlabs(Partitions.Part rows, long reach, Sink sink) {
    List<SpillFile.Chunk> chunks = new ArrayList<>();
    try (var file = new SpillFile(execution, plan, ForwardPass.kinds(plan))) {
      try (var reservation = execution.memory().reserve()) {
        var forward =
            new ForwardPass(plan, reach, execution, reservation, file.appendingTo(chunks));
        var order = new Plan.Sort(plan.input(), SortedPartitions.keysOf(plan), Plan.Limit.ALL);
        new Sort(order, plan, sinks -> rows.sendTo(sinks.of(0)), execution).run(_ -> forward);
        forward.finish();
      }
      return file.sendTo(chunks.reversed(), new BackwardPass(plan, sink));
    }
  }
}
