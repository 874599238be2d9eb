package px.optimizer.replica;

import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import px.catalog.Unsupported;
import px.optimizer.Environment;
import px.optimizer.Planning;
import px.plan.Plan;
import px.plan.Plans;

/**
 * Divides a query among the replicas where PostgreSQL's own plan divides it among its parallel
 * workers. That is no more work than running it whole, whatever px estimates, and has more cores.
 */
record LikePrimary(Planning planning, Supplier<List<Plan.Scan>> warms, double wholeCost) {
  /** Of the whole query's time: parallel workers pass rows on far more cheaply than replicas. */
  private static final double MOST_OVERHEAD = 0.2;

  /**
   * Null if the query cannot be divided so, or would take longer than whole or than the given time.
   */
  @Nullable Plan divide(Plan root, double otherwise) {
    Environment.Cores cores = planning.environment().cores();
    String table = planning.environment().primary().divided().orElse("");
    List<Plan.Scan> drivers =
        Plans.scans(root).stream().filter(scan -> scan.name().equals(table)).toList();
    double cost =
        wholeCost
            * Math.min(cores.all(), Offload.PARALLEL_PROCESSES)
            / (planning.nodes() * cores.own());
    if (cost >= Math.min(wholeCost, otherwise)
        || drivers.size() != 1
        || !planning.sharedBelow(root).isEmpty()) {
      return null;
    }
    try {
      return divide(root, drivers.getFirst());
    } catch (Unsupported _) {
      return null;
    }
  }

  /** At the highest operator that can be, which must have all the query's joins beneath it. */
  private @Nullable Plan divide(Plan plan, Plan.Scan driver) {
    Fragment fragment =
        Fragment.all(plan, planning)
            .filter(each -> Plans.isSameInstance(each.driver(), driver))
            .findAny()
            .orElse(null);
    if (fragment != null) {
      return fragment.overhead(planning) <= MOST_OVERHEAD * wholeCost
          ? fragment.write(planning, warms.get())
          : null;
    }
    List<Plan> inputs = Plans.inputs(plan);
    Plan input = inputs.size() == 1 ? divide(inputs.getFirst(), driver) : null;
    return input == null ? null : Plans.withInputs(plan, List.of(input));
  }
}
