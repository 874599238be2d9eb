package px.executor.operator.window;

import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import px.executor.operator.aggregate.GroupedCalls;
import px.executor.operator.aggregate.RangeAggregates;
import px.executor.operator.aggregate.RangeSums;
import px.executor.operator.sort.Sorter;
import px.executor.rows.Rows;
import px.executor.run.Execution;
import px.executor.vector.Vector;
import px.plan.AggregateCall;
import px.plan.Column;
import px.plan.Kind;
import px.plan.Plan;
import px.plan.SortKey;
import px.plan.Type;
import px.plan.WindowCall;

/** An aggregate over each row's frame. Neighbours with the same frame share one result. */
final class FrameAggregate {
  /** Aggregates that cannot be put together from parts get a copy of each frame's rows. */
  private static final int BYTES_PER_COPIED_ROW = 64;

  private final AggregateCall call;
  private final SortedPartitions sorted;
  private final Execution execution;
  private final Frames frames;
  private final int[] frameOf;
  private final int[] firstRows;
  private int frameCount;

  private interface RangeConsumer {
    void accept(int frame, int start, int end);
  }

  FrameAggregate(WindowCall.Aggregated aggregated, SortedPartitions sorted, Execution execution) {
    this.call = aggregated.call();
    this.sorted = sorted;
    this.execution = execution;
    this.frames = new Frames(aggregated.frame(), sorted);
    this.frameOf = new int[sorted.size()];
    this.firstRows = new int[sorted.size()];
  }

  Vector compute() {
    int[] previous = {-1, 0, 0, 0, 0, 0};
    int[] edges = new int[Frames.EDGES];
    for (int row = 0; row < frameOf.length; row++) {
      frames.rangesOf(row, edges);
      if (!Arrays.equals(edges, previous)) {
        System.arraycopy(edges, 0, previous, 0, Frames.EDGES);
        firstRows[frameCount++] = row;
      }
      frameOf[row] = frameCount - 1;
    }
    return Rows.pick(ofEachFrame(), frameOf, frameOf.length);
  }

  private Vector ofEachFrame() {
    if (RangeSums.supports(call)) {
      var sums = new RangeSums(call, sorted.plan.input().outputs(), sorted.rows, frameCount);
      forEachRange(sums::add);
      return sums.results();
    }
    if (!RangeAggregates.supports(call)) {
      return fromCopies();
    }
    return tiesMayLookDifferent() ? lastExtreme() : fromParts();
  }

  private boolean tiesMayLookDifferent() {
    Kind kind = call.output().type().kind();
    return call.isExtreme() && (kind == Kind.NUMERIC || kind == Kind.INTERVAL || kind.isFloat());
  }

  /**
   * Of 2 and 2.0 PostgreSQL keeps the later, but parts are not added in order. After a stable sort
   * toward the extreme, the one to keep is the one in the highest place.
   */
  private Vector lastExtreme() {
    Column argument = call.arguments().getFirst();
    Vector values = sorted.column(argument);
    var toward = new SortKey(argument, call.function() == AggregateCall.Function.MIN, true);
    int[] order =
        Sorter.sort(
                List.of(toward),
                List.of(values),
                sorted.size(),
                Plan.Limit.ALL,
                execution.services().replica())
            .order();
    var places = new Vector(Kind.INT8, order.length);
    for (int at = 0; at < order.length; at++) {
      places.words()[order[at]] = at;
    }
    places.addNulls(values, order.length);

    var place = new Column(0, "place", Type.INT8);
    var highest =
        new AggregateCall(
            place,
            AggregateCall.Function.MAX,
            null,
            List.of(place),
            false,
            call.filter(),
            List.of(),
            false,
            List.of());
    List<Column> layout =
        Stream.concat(sorted.plan.input().outputs().stream(), Stream.of(place)).toList();
    var aggregates =
        new RangeAggregates(highest, layout, sorted.rows.with(List.of(places)), frameCount);
    forEachRange(aggregates::add);

    Vector best = aggregates.results();
    int[] rows = new int[frameCount];
    Arrays.setAll(rows, frame -> best.isNull(frame) ? -1 : order[(int) best.words()[frame]]);
    var results = new Vector(values.kind(), frameCount);
    results.gatherOrNull(values, rows, frameCount);
    return results;
  }

  private Vector fromParts() {
    var aggregates =
        new RangeAggregates(call, sorted.plan.input().outputs(), sorted.rows, frameCount);
    forEachRange(aggregates::add);
    return aggregates.results();
  }

  private Vector fromCopies() {
    IntStream.Builder rows = IntStream.builder();
    IntStream.Builder groups = IntStream.builder();
    var copied = new AtomicLong();
    try (var reservation = execution.memory().reserve()) {
      forEachRange((frame, start, end) -> {
        reservation.resize(copied.addAndGet((long) end - start) * BYTES_PER_COPIED_ROW);
        for (int row = start; row < end; row++) {
          rows.add(row);
          groups.add(frame);
        }
      });
      Rows inputs = new Rows(call.inputs().stream().map(sorted::column).toList(), sorted.size());
      return new GroupedCalls(call.inputs(), execution)
          .evaluate(
              call,
              inputs.pick(rows.build().toArray(), copied.intValue()),
              groups.build().toArray(),
              frameCount);
    }
  }

  private void forEachRange(RangeConsumer consumer) {
    int[] edges = new int[Frames.EDGES];
    for (int frame = 0; frame < frameCount; frame++) {
      execution.checkFailure();
      frames.rangesOf(firstRows[frame], edges);
      for (int edge = 0; edge < Frames.EDGES; edge += 2) {
        consumer.accept(frame, edges[edge], edges[edge + 1]);
      }
    }
  }
}
