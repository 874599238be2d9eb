package px.executor.operator.aggregate;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import px.executor.rows.PartByPart;
import px.executor.rows.Partitions;
import px.executor.rows.Rows;
import px.executor.run.Execution;
import px.executor.run.Memory;
import px.executor.run.PerSegment;
import px.executor.run.Producer;
import px.executor.run.Sink;
import px.executor.run.Sinks;
import px.executor.vector.Batch;
import px.plan.Column;
import px.plan.Plan;
import px.plan.ProcessReport;

/**
 * Aggregates as rows arrive, each segment into groups of its own, which are merged at the end. A
 * segment that runs out of memory sends its groups on if the step is partial, and otherwise sets
 * them aside in partitions that are merged one at a time.
 */
public final class HashAggregate implements Producer {
  /**
   * A partial step that leaves more than one group for so many rows does not merge its segments.
   */
  private static final int ROWS_PER_GROUP_WORTH_MERGING = 8;

  /** A partial step starts afresh at this size if its older groups take almost no rows. */
  private static final int GROUPS_THAT_FIT_THE_CACHE = 16 * Batch.CAPACITY;

  private static final int ROWS_PER_RARE_RETURN = 200;
  private static final double NEARLY_ALL = 0.9;

  private final Plan.Aggregate plan;
  private final Producer input;
  private final Execution execution;
  private final boolean partial;

  private HashAggregate(Plan.Aggregate plan, Producer input, Execution execution) {
    this.plan = plan;
    this.input = input;
    this.execution = execution;
    this.partial = plan.step() == Plan.Aggregate.Step.PARTIAL;
  }

  /** This operator if the aggregates allow it, and otherwise the one that collects rows. */
  public static Producer of(Plan.Aggregate plan, Producer input, Execution execution) {
    return streams(plan)
        ? new HashAggregate(plan, input, execution)
        : new CollectingAggregate(plan, input, execution);
  }

  /** Whether rows are aggregated as they come, so that no group needs its rows in memory. */
  public static boolean streams(Plan.Aggregate plan) {
    return plan.calls().stream().allMatch(call -> Accumulator.existsFor(call) && !call.distinct())
        && (plan.step() == Plan.Aggregate.Step.PARTIAL
            || plan.keys().stream().allMatch(key -> key.type().equatesNatively()));
  }

  @Override
  public void run(Sinks sinks) {
    int[] keys = IntStream.range(0, plan.keys().size()).toArray();
    try (var aside = new Partitions(execution, plan, Column.kinds(plan.outputs()), keys)) {
      Sinks overflow = partial ? sinks : aside.sinks();
      var segments = new PerSegment<>(execution, segment -> new Segment(overflow, segment));
      input.run(segments::get);
      List<Segment> all = segments.all().isEmpty() ? List.of(segments.get(0)) : segments.all();
      if (keepsApart(all)) {
        execution.share(all.size(), (segment, piece) -> all.get(piece).flush(overflow.of(segment)));
        mergePartitions(aside, sinks);
      } else {
        mergePairwise(all).groups.results().sendInParallel(execution, sinks);
      }
      for (Segment segment : all) {
        execution
            .profile()
            .count(plan, ProcessReport.Counter.PEAK_MEMORY_BYTES, segment.reservation.peak());
        segment.reservation.close();
      }
    }
  }

  private boolean keepsApart(List<Segment> all) {
    long groups = all.stream().mapToLong(segment -> segment.groups.size()).sum();
    long rows = all.stream().mapToLong(segment -> segment.rows).sum();
    return all.stream().anyMatch(segment -> segment.overflowed)
        || (partial && groups > Batch.CAPACITY && groups * ROWS_PER_GROUP_WORTH_MERGING > rows);
  }

  private Segment mergePairwise(List<Segment> all) {
    List<Segment> left = new ArrayList<>(all);
    while (left.size() > 1) {
      left.sort(Comparator.comparingInt(segment -> -segment.groups.size()));
      int pairs = left.size() / 2;
      execution.share(pairs, (_, pair) -> left.get(pair).absorb(left.get(left.size() - 1 - pair)));
      left.subList(left.size() - pairs, left.size()).clear();
    }
    return left.getFirst();
  }

  private void mergePartitions(Partitions aside, Sinks sinks) {
    if (!partial) {
      PartByPart.run(execution, List.of(aside), new PartMerger(sinks));
    }
  }

  private final class PartMerger implements PartByPart.Work {
    final Sinks sinks;

    PartMerger(Sinks sinks) {
      this.sinks = sinks;
    }

    @Override
    public PartByPart.Outcome attempt(int segment, List<Partitions.Part> part) {
      var groups = new Groups(plan);
      try (var reservation = execution.memory().reserve()) {
        Sink whileItFits =
            results -> {
              groups.merge(results);
              return reservation.tryResizeForPart(
                  groups.retainedBytes(), execution.computeSegments());
            };
        return part.getFirst().sendTo(execution.checking(whileItFits))
            ? PartByPart.Outcome.of(groups.results().sendTo(sinks.of(segment)))
            : PartByPart.Outcome.TOO_LARGE;
      }
    }

    @Override
    public boolean runIndivisible(List<Partitions.Part> part) {
      var groups = new Groups(plan);
      try (var reservation = execution.memory().reserve()) {
        part.getFirst().sendTo(merging(groups, reservation));
        return groups.results().sendTo(sinks.of(0));
      }
    }
  }

  private Sink merging(Groups groups, Memory.Reservation reservation) {
    return results -> {
      execution.checkFailure();
      groups.merge(results);
      reservation.resize(groups.retainedBytes());
      return true;
    };
  }

  private final class Segment implements Sink {
    final Memory.Reservation reservation = execution.memory().reserve();
    final Sinks overflow;
    final int number;
    Groups groups = new Groups(plan);
    long rows;
    long returns;
    boolean overflowed;

    /** Grouping has proved useless, so rows go on as they come. */
    boolean passing;

    Segment(Sinks overflow, int number) {
      this.overflow = overflow;
      this.number = number;
    }

    @Override
    public boolean accept(Batch batch) {
      if (passing) {
        return overflow.of(number).accept(groups.ungrouped(batch));
      }
      int older = groups.size() - Batch.CAPACITY;
      groups.add(batch);
      rows += batch.size();
      boolean idle = partial && olderGroupsAreIdle(older, batch.size());
      passing = idle && groups.size() > NEARLY_ALL * rows;
      if (!idle && reservation.tryResize(groups.retainedBytes())) {
        return true;
      }
      overflowed = true;
      return flush(overflow.of(number));
    }

    /** As when the input is clustered by the keys, or nearly all keys are distinct. */
    boolean olderGroupsAreIdle(int older, int count) {
      if (older > 0) {
        returns += groups.rowsInGroupsBelow(older, count);
      }
      return older >= GROUPS_THAT_FIT_THE_CACHE && returns * ROWS_PER_RARE_RETURN < rows;
    }

    boolean flush(Sink sink) {
      Rows results = groups.results();
      groups = new Groups(plan);
      boolean wanted = results.sendTo(sink);
      reservation.resize(0);
      return wanted;
    }

    boolean absorb(Segment other) {
      return other.flush(merging(groups, reservation));
    }
  }
}
