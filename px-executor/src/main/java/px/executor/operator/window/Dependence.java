package px.executor.operator.window;

import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.OptionalLong;
import px.executor.operator.aggregate.RangeAggregates;
import px.executor.rows.Channels;
import px.executor.rows.Partitions;
import px.executor.vector.Vector;
import px.plan.Column;
import px.plan.Plan;
import px.plan.WindowCall;
import px.plan.WindowCall.Bound;
import px.plan.WindowCall.Exclusion;
import px.plan.WindowCall.Frame;
import px.plan.WindowCall.Unit;

/** Which rows a window function depends on, which tells whether it can be computed in slabs. */
enum Dependence {
  /** From the rows within a fixed distance. */
  NEARBY,
  /** From the rows since the partition's start, which the last slab's last result sums up. */
  RUNNING,
  /** It needs its whole partition at hand. */
  NEVER;

  static Dependence of(WindowCall call) {
    return switch (call) {
      case WindowCall.Aggregated(var aggregate, Frame frame) ->
          of(frame, RangeAggregates.supports(aggregate));
      case WindowCall.BuiltIn builtIn ->
          switch (builtIn.function()) {
            case ROW_NUMBER, RANK, DENSE_RANK, PERCENT_RANK, CUME_DIST, NTILE -> RUNNING;
            case LAG, LEAD -> NEARBY;
            case FIRST_VALUE, LAST_VALUE -> of(builtIn.frame(), true);
            case NTH_VALUE -> of(builtIn.frame(), false);
          };
    };
  }

  private static Dependence of(Frame frame, boolean canRun) {
    if (frame.unit() == Unit.ROWS
        && !(frame.start() instanceof Bound.Unbounded || frame.end() instanceof Bound.Unbounded)
        && (frame.exclusion() == Exclusion.NONE || frame.exclusion() == Exclusion.CURRENT_ROW)) {
      return NEARBY;
    }
    return canRun
            && frame.exclusion() == Exclusion.NONE
            && frame.start() instanceof Bound.Unbounded
            && (frame.end() instanceof Bound.Unbounded || frame.end() instanceof Bound.Current)
        ? RUNNING
        : NEVER;
  }

  static Frame frameOf(WindowCall call) {
    return switch (call) {
      case WindowCall.Aggregated aggregated -> aggregated.frame();
      case WindowCall.BuiltIn builtIn -> builtIn.frame();
    };
  }

  /** How many rows to each side the calls look at; empty if slabs will not do for these rows. */
  static OptionalLong reach(Plan.Window plan, Partitions.Part rows) {
    long reach = 0;
    for (WindowCall call : plan.calls()) {
      Dependence way = of(call);
      if (way == NEVER || hasVaryingTiles(call, plan, rows)) {
        return OptionalLong.empty();
      }
      reach = Math.max(reach, way == NEARBY ? reach(call, plan, rows) : 0);
    }
    return OptionalLong.of(Math.min(reach, rows.size()));
  }

  private static long reach(WindowCall call, Plan.Window plan, Partitions.Part rows) {
    if (call instanceof WindowCall.BuiltIn(_, var function, List<Column> arguments, _)
        && (function == WindowCall.Function.LAG || function == WindowCall.Function.LEAD)) {
      if (arguments.size() == 1) {
        return 1;
      }
      LongSummaryStatistics offsets = measure(arguments.get(1), plan, rows);
      return Math.max(Math.abs(offsets.getMin()), Math.abs(offsets.getMax()));
    }
    return Math.max(distance(frameOf(call).start()), distance(frameOf(call).end()));
  }

  private static long distance(Bound bound) {
    return bound instanceof Bound.Offset(long distance) ? Math.abs(distance) : 0;
  }

  private static boolean hasVaryingTiles(WindowCall call, Plan.Window plan, Partitions.Part rows) {
    if (call instanceof WindowCall.BuiltIn builtIn
        && builtIn.function() == WindowCall.Function.NTILE) {
      LongSummaryStatistics tiles = measure(builtIn.arguments().getFirst(), plan, rows);
      return tiles.getMin() != tiles.getMax() || tiles.getMin() <= 0;
    }
    return false;
  }

  /** Of an integer column, with 0 for NULL. */
  private static LongSummaryStatistics measure(
      Column column, Plan.Window plan, Partitions.Part rows) {
    int channel = Channels.of(column, plan.input().outputs());
    var statistics = new LongSummaryStatistics();
    rows.sendTo(batch -> {
      Vector values = batch.vector(channel);
      for (int row = 0; row < batch.size(); row++) {
        statistics.accept(values.isNull(row) ? 0 : values.words()[row]);
      }
      return true;
    });
    return statistics;
  }
}
