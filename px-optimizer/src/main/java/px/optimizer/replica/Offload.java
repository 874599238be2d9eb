package px.optimizer.replica;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import px.catalog.Unsupported;
import px.optimizer.CacheContents;
import px.optimizer.Planning;
import px.optimizer.cost.Costs;
import px.optimizer.cost.Estimator;
import px.optimizer.cost.PostgresCosts;
import px.plan.Exprs;
import px.plan.Plan;
import px.plan.Plans;

/**
 * Has the replicas compute, where the data lies, the parts of a plan whose columns the cache lacks:
 * copying a column out costs more than most queries over it. The cache then fills in the
 * background.
 */
public final class Offload {
  /**
   * Columns that take no longer than this to read are read at once, and are cached from then on.
   */
  private static final double QUICK_FILL = 100e6;

  /** Offloading reads the table once now, and again to fill the cache. */
  private static final double REFILL_PREMIUM = 1.2;

  private static final double MOST_OF_CACHE = 0.8;

  private final Planning planning;
  private final Estimator estimator;
  private final CacheContents cache;

  /** A plan, and the time that one node takes for it. */
  private record Choice(Supplier<Plan> plan, double cost) {}

  private Offload(Planning planning) {
    this.planning = planning;
    this.estimator = planning.estimator();
    this.cache = planning.environment().cache();
  }

  public static Plan apply(Plan root, Planning planning) {
    Offload offload = new Offload(planning);
    List<Plan> plans = new ArrayList<>(List.of(root));
    planning.sharedBelow(root).forEach(id -> plans.add(planning.shared(id).plan()));
    double reading =
        plans.stream()
            .flatMap(plan -> Fragment.scansOf(plan).stream())
            .mapToDouble(offload::reading)
            .sum();
    double warm = plans.stream().mapToDouble(offload::warmCost).sum();
    Plan whole =
        streams(root)
            ? null
            : IndexPlan.of(root, planning, warm / planning.nodes(), reading / planning.nodes());
    if (whole != null) {
      return whole;
    } else if (reading / planning.nodes() < QUICK_FILL && offload.cache.capacityBytes() > 0) {
      return root;
    }
    return planning.everywhere(root, plan -> offload.choose(plan).plan().get());
  }

  /** Whether it is a limit that a scan meets with its first rows. */
  private static boolean streams(Plan plan) {
    return switch (plan) {
      case Plan.Project project -> streams(project.input());
      case Plan.Limit(Plan.Scan scan, _, long count) ->
          count != Plan.Limit.ALL && scan.filter().equals(Exprs.TRUE);
      default -> false;
    };
  }

  private double warmCost(Plan plan) {
    double cost = Costs.of(plan, estimator);
    for (Plan input : Plans.inputs(plan)) {
      cost += warmCost(input);
    }
    return cost;
  }

  private Choice choose(Plan plan) {
    if (streams(plan)) {
      return new Choice(() -> plan, 0);
    }
    List<Choice> inputs = Plans.map(Plans.inputs(plan), this::choose);
    double own = Costs.of(plan, estimator) + (plan instanceof Plan.Scan scan ? reading(scan) : 0);
    Choice engine =
        new Choice(
            () -> Plans.withInputs(plan, Plans.map(inputs, input -> input.plan().get())),
            own / planning.nodes() + inputs.stream().mapToDouble(Choice::cost).sum());
    Fragment fragment = Fragment.of(plan, planning).orElse(null);
    if (fragment == null) {
      return engine;
    }
    boolean stopsEarly = plan instanceof Plan.Limit;
    List<Plan.Scan> warms =
        stopsEarly ? List.of() : Fragment.scansOf(plan).stream().filter(this::shouldFill).toList();
    double cost = fragment.cost(planning) * (warms.isEmpty() ? 1 : REFILL_PREMIUM);
    return cost >= engine.cost()
        ? engine
        : new Choice(() -> written(fragment, warms, engine), cost);
  }

  private Plan written(Fragment fragment, List<Plan.Scan> warms, Choice otherwise) {
    try {
      return fragment.write(planning, warms);
    } catch (Unsupported _) {
      return otherwise.plan().get();
    }
  }

  private boolean shouldFill(Plan.Scan scan) {
    return estimator.tables().cachedBytes(scan) / planning.nodes()
            < (double) cache.capacityBytes() * MOST_OF_CACHE
        && reading(scan) > 0;
  }

  /** The time to read out of PostgreSQL what the cache lacks of a scan. */
  private double reading(Plan.Scan scan) {
    double cost = 0;
    for (int leaf : scan.leaves()) {
      double blocks = cache.capacityBytes() == 0 ? 1 : 0;
      double columns = 0;
      for (Plan.Field field : scan.fields()) {
        double missing = 1 - cache.cachedShare(leaf, field.source());
        blocks = Math.max(blocks, missing);
        columns += missing;
      }
      cost +=
          blocks <= 0
              ? 0
              : PostgresCosts.copying(estimator.tables().rows(leaf) * blocks, columns / blocks);
    }
    return cost;
  }
}
