package px.optimizer.replica;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import px.catalog.Unsupported;
import px.optimizer.CacheContents;
import px.optimizer.Planning;
import px.optimizer.analysis.Ordering;
import px.optimizer.cost.Costs;
import px.optimizer.cost.Estimator;
import px.optimizer.cost.PostgresCosts;
import px.optimizer.sql.PlanSql;
import px.plan.Exprs;
import px.plan.Plan;
import px.plan.Plans;

/**
 * Has the replicas compute, where the data lies, the parts of a plan whose columns the cache lacks:
 * copying a column out costs more than most queries over it. The cache then fills in the
 * background. A query for which PostgreSQL has a far cheaper index plan goes to one replica whole.
 */
public final class Offload {
  /**
   * Columns that take no longer than this to read are read at once, and are cached from then on.
   */
  private static final double QUICK_FILL = 100e6;

  /** No index plan is worth the engine's parallelism for a query quicker than this. */
  private static final double QUICK_QUERY = 30e6;

  private static final double FAR_CHEAPER = 10;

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
    Plan whole = plans.size() == 1 ? offload.indexPlan(root, reading) : null;
    if (whole != null) {
      return whole;
    } else if (reading / planning.nodes() < QUICK_FILL && offload.cache.capacityBytes() > 0) {
      return root;
    }
    return planning.everywhere(root, plan -> offload.choose(plan).plan().get());
  }

  /** Only if it also beats the engine on warm data, since it leaves the cache as cold as it is. */
  private @Nullable Plan indexPlan(Plan root, double reading) {
    double postgres =
        planning.environment().primaryCost() * PostgresCosts.COST_UNIT + PostgresCosts.STATEMENTS;
    double warm = warmCost(root) / planning.nodes();
    double now = warm + reading / planning.nodes();
    if (now < QUICK_QUERY || postgres * FAR_CHEAPER > now || postgres > warm || streams(root)) {
      return null;
    }
    Ordering ordering = Ordering.of(root);
    Plan source =
        Plans.select(
            Fragment.readingAll(ordering.plan()),
            ordering.plan().outputs().stream().distinct().toList());
    try {
      Plan.ReplicaSql sql = PlanSql.whole(source, planning.environment().catalog());
      estimator.standsFor(sql, source);
      planning.confineToOneNode(sql.fragments().hashCode());
      return Plans.select(
          ordering.keys().isEmpty() ? sql : new Plan.Sort(sql, ordering.keys(), Plan.Limit.ALL),
          root.outputs());
    } catch (Unsupported _) {
      return null;
    }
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
