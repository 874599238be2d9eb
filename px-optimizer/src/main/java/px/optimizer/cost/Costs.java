package px.optimizer.cost;

import java.util.List;
import px.optimizer.analysis.Subqueries;
import px.plan.Exprs;
import px.plan.Plan;
import px.plan.Plans;

/** What the engine's operators take, in nanoseconds of one core. */
public final class Costs {
  /** Starting a slice and ending its streams. */
  public static final double MOTION = 300_000;

  private static final double CACHED_VALUE = 1;

  private static final double EXPRESSION = 1;
  private static final double BUILT_ROW = 15;
  private static final double KEY_FILTER = 1.5;
  private static final double JOINED_ROW = 3;
  private static final double TRIED_PAIR = 3;
  private static final double COMPARISON = 4;
  private static final double WINDOW_VALUE = 10;
  private static final double MOVED_ROW = 40;
  private static final double MOVED_VALUE = 5;
  private static final double SHARED_KEY = 10;

  /** A hash table of more rows than this outgrows the processor's caches. */
  private static final double SMALL_TABLE = 20_000;

  private Costs() {}

  /** Of one operator without its inputs, for all rows together. */
  public static double of(Plan plan, Estimator estimator) {
    List<Plan> inputs = Plans.inputs(plan);
    double out = estimator.rows(plan);
    double in = inputs.isEmpty() ? out : estimator.rows(inputs.getFirst());
    return switch (plan) {
      case Plan.Scan scan -> {
        int tested = Exprs.columns(scan.filter()).size();
        yield CACHED_VALUE
            * (estimator.tables().rows(scan) * Math.max(1, tested) + out * scan.outputs().size());
      }
      case Plan.Filter _ -> in * EXPRESSION;
      case Plan.Project project -> in * EXPRESSION * Subqueries.definedBy(project).size();
      case Plan.Join join -> join(!join.keys().isEmpty(), in, estimator.rows(join.right()), out);
      case Plan.Aggregate aggregate -> grouping(aggregate, in, out);
      case Plan.Window window -> sort(in, in) + in * WINDOW_VALUE * window.calls().size();
      case Plan.Sort _ -> sort(in, out);
      case Plan.Values _, Plan.SharedScan _, Plan.Generate _ -> out * EXPRESSION;
      case Plan.Limit _, Plan.Append _ -> 0;
      case Plan.ReplicaSql sql ->
          PostgresCosts.ofAll(estimator.sourceOf(sql), estimator)
              + PostgresCosts.sending(out, plan.outputs().size());
      case Plan.Motion _ -> moving(in, plan.outputs().size());
    };
  }

  /** The right side's keys filter the left, so few rows without a match get as far as the table. */
  public static double join(boolean hashed, double probed, double built, double joined) {
    if (!hashed) {
      return building(built) + probed * built * TRIED_PAIR;
    }
    double lookup = 1 + 8 * largeness(built);
    return building(built)
        + filtering(probed)
        + Math.min(probed, joined) * lookup
        + joined * JOINED_ROW;
  }

  /** Of testing a join's left rows against the filter on its keys. */
  public static double filtering(double rows) {
    return rows * KEY_FILTER;
  }

  public static double building(double rows) {
    return rows * BUILT_ROW;
  }

  public static double grouping(Plan.Aggregate aggregate, double rows, double groups) {
    double lookup = aggregate.keys().isEmpty() ? 0 : 3 + 27 * largeness(groups);
    return rows * (lookup + EXPRESSION * aggregate.calls().size());
  }

  /** Of sending rows and receiving them. */
  public static double moving(double rows, int columns) {
    return rows * (MOVED_ROW + MOVED_VALUE * columns);
  }

  /** For one node, of making a filter of all nodes' keys. */
  public static double sharingKeys(double keys) {
    return keys * SHARED_KEY;
  }

  private static double sort(double rows, double kept) {
    return COMPARISON * (rows + kept * Math.log(kept + 1) / Math.log(2));
  }

  /** From 0 for a table that stays in the processor's caches to 1 for one far beyond them. */
  private static double largeness(double rows) {
    return rows / (rows + 10 * SMALL_TABLE);
  }
}
