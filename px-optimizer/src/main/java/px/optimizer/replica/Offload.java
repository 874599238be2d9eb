package px.optimizer.replica;

import com.google.common.base.Suppliers;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import px.catalog.Unsupported;
import px.hints.Hints;
import px.optimizer.CacheContents;
import px.optimizer.Environment;
import px.optimizer.Planning;
import px.optimizer.cost.Costs;
import px.optimizer.cost.Estimator;
import px.optimizer.cost.PostgresCosts;
import px.optimizer.distribute.Placement;
import px.plan.Exprs;
import px.plan.Plan;
import px.plan.Plans;

/**
 * Has the replicas compute, where the data lies, what the cache lacks the columns for: copying a
 * column out costs more than most queries over it. The cache then fills in the background. So they
 * do if the engine would have to send them very many values.
 *
 * <p>A {@link WholeQuery} takes as long as PostgreSQL would, whatever the estimates say. {@link
 * Fragment}s use every node and what is cached, but bind PostgreSQL to px's plan, so they are
 * chosen only if they are expected to be no more work.
 */
public final class Offload {
  /**
   * Columns that take no longer than this to read are read at once, and are cached from then on.
   */
  private static final double QUICK_FILL = 20e6;

  /** Offloading reads the table once now, and again to fill the cache. */
  private static final double REFILL_PREMIUM = 1.1;

  /** What each of PostgreSQL's parallel processes is worth, and how many it uses by default. */
  private static final double PARALLEL_EFFICIENCY = 0.85;

  static final int PARALLEL_PROCESSES = 3;

  /** Few plans take PostgreSQL more work than this for each unit of their cost. */
  private static final double MOST_PER_COST_UNIT = 5 * PostgresCosts.COST_UNIT;

  /** No index plan is worth losing the engine's parallelism for a query quicker than this. */
  private static final double QUICK_QUERY = 30e6;

  private static final double FAR_CHEAPER = 10;

  /** A query that is this slow, and so many times slower than PostgreSQL, is not run at all. */
  private static final double SLOW_QUERY = 2e9;

  private static final double HOPELESS = 50;

  /** A limit that needs less than this share of the rows is no reason to cache them. */
  private static final double EARLY = 0.1;

  private static final long FEW_ROWS = 10_000;

  private final Planning planning;
  private final Estimator estimator;
  private final AskingCosts askingCosts;
  private final CacheContents cache;
  private final Plan root;
  private final List<Plan> plans;

  /** The scans that the engine would read in full on every node. */
  private final Supplier<Set<List<Plan.Field>>> fullScans = Suppliers.memoize(this::findFullScans);

  /** A plan, and the time that one node takes for it. */
  private record Choice(Supplier<Plan> plan, double cost) {}

  private Offload(Plan root, Planning planning) {
    this.planning = planning;
    this.estimator = planning.estimator();
    this.cache = planning.environment().cache();
    this.askingCosts = new AskingCosts(planning);
    this.root = root;
    this.plans = planning.plans(root);
  }

  /**
   * Returns the plan to run.
   *
   * @throws Unsupported if only the primary can run the query in reasonable time
   */
  public static Plan apply(Plan root, Planning planning) {
    return streams(root, planning.estimator()) ? root : new Offload(root, planning).choose();
  }

  private Plan choose() {
    List<Plan.Scan> scans = plans.stream().flatMap(plan -> Plans.scans(plan).stream()).toList();
    double reading = scans.stream().mapToDouble(this::reading).sum() / planning.nodes();
    double asking =
        reading + plans.stream().mapToDouble(askingCosts::ofAll).sum() / planning.nodes();
    double warm = plans.stream().mapToDouble(this::warmCost).sum() / planning.nodes();
    double postgres =
        planning.environment().primary().cost() * PostgresCosts.COST_UNIT
            + PostgresCosts.STATEMENTS;
    // Only an index or an early end can make PostgreSQL's plan beat the engine on warm data.
    if (postgres * FAR_CHEAPER < warm && warm + reading > QUICK_QUERY) {
      Plan whole = WholeQuery.of(root, planning, List.of());
      if (whole != null) {
        return whole;
      } else if (warm > Math.max(SLOW_QUERY, postgres * HOPELESS)
          && planning.environment().hints().route() != Hints.Route.PX) {
        throw new Unsupported("PostgreSQL's own plan for it is far cheaper");
      }
    }
    if (asking < QUICK_FILL && cache.capacityBytes() > 0) {
      return root;
    }
    List<Choice> choices = Plans.map(plans, this::choose);
    double divided = choices.stream().mapToDouble(Choice::cost).sum();
    Plan whole = asking >= QUICK_FILL && !isSteered() ? asPostgresWould(scans, divided) : null;
    if (whole != null) {
      return whole;
    }
    List<Integer> ids = planning.sharedBelow(root);
    List<Plan> chosen = Plans.map(choices, choice -> choice.plan().get());
    for (int i = 0; i < ids.size(); i++) {
      planning.redefine(ids.get(i), chosen.get(i + 1));
    }
    return chosen.getFirst();
  }

  /** Null unless that takes less than the given time. */
  private @Nullable Plan asPostgresWould(List<Plan.Scan> scans, double otherwise) {
    double cost = wholeCost(scans);
    if (stopsEarly(Plans.withoutProjections(root))) {
      return cost < otherwise ? WholeQuery.of(root, planning, List.of()) : null;
    }
    Supplier<List<Plan.Scan>> warms = () -> warms(scans);
    Plan divided = new LikePrimary(planning, warms, cost).divide(root, otherwise);
    return divided == null && cost < otherwise
        ? WholeQuery.of(root, planning, warms.get())
        : divided;
  }

  /** The time of a {@link WholeQuery}, on the scale of a divided one's time on a node. */
  private double wholeCost(List<Plan.Scan> scans) {
    double work = plans.stream().mapToDouble(plan -> PostgresCosts.ofAll(plan, estimator)).sum();
    double cost = planning.environment().primary().cost();
    if (scans.size() != 1
        || cost
            < scans.getFirst().leaves().stream().mapToDouble(estimator.tables()::blocks).sum()) {
      work = Math.min(work, cost * MOST_PER_COST_UNIT);
    }
    double sending = PostgresCosts.sending(estimator.rows(root), root.outputs().size());
    Environment.Cores cores = planning.environment().cores();
    double gain = PARALLEL_EFFICIENCY * Math.min(cores.all(), PARALLEL_PROCESSES) / cores.own();
    return 2 * PostgresCosts.STATEMENTS + work / gain + sending;
  }

  /** Whether hints ask for joins or motions, which a whole query would not have. */
  private boolean isSteered() {
    Hints hints = planning.environment().hints();
    return hints.leading().isPresent() || !hints.rows().isEmpty() || !hints.motions().isEmpty();
  }

  /** Whether it is a limit that a scan meets with its first rows, in whatever order they lie. */
  private static boolean streams(Plan plan, Estimator estimator) {
    return Plans.withoutProjections(plan)
            instanceof Plan.Limit(Plan.Scan scan, long offset, long count)
        && count <= FEW_ROWS - offset
        && estimator.shareOf(scan, scan.filter()) > 1 - EARLY;
  }

  /** The share of its input that an operator needs. */
  private double neededShare(Plan plan) {
    return plan instanceof Plan.Limit(Plan input, long offset, long count)
        ? Math.min(1, ((double) offset + (double) count) / estimator.rows(input))
        : 1;
  }

  private boolean stopsEarly(Plan plan) {
    return neededShare(plan) < EARLY
        && !Plans.any(
            plan,
            node ->
                node instanceof Plan.Sort
                    || node instanceof Plan.Aggregate
                    || node instanceof Plan.Window);
  }

  private double warmCost(Plan plan) {
    double inputs = 0;
    for (Plan input : Plans.inputs(plan)) {
      inputs += warmCost(input);
    }
    boolean flows = plan instanceof Plan.Limit limit && Planning.isScan(limit.input());
    return Costs.of(plan, estimator) + (flows ? inputs * neededShare(plan) : inputs);
  }

  private Choice choose(Plan plan) {
    if (streams(plan, estimator)) {
      return new Choice(() -> plan, 0);
    }
    List<Choice> inputs = Plans.map(Plans.inputs(plan), this::choose);
    double own =
        Costs.of(plan, estimator)
            + (plan instanceof Plan.Scan scan ? reading(scan) : askingCosts.of(plan));
    Choice engine =
        new Choice(
            () -> Plans.withInputs(plan, Plans.map(inputs, input -> input.plan().get())),
            own / planning.nodes() + inputs.stream().mapToDouble(Choice::cost).sum());
    Fragment fragment = Fragment.of(plan, planning).orElse(null);
    if (fragment == null) {
      return engine;
    }
    boolean fills = !stopsEarly(plan) && cache.capacityBytes() > 0;
    double cost = fragment.cost(planning);
    return cost * (fills ? REFILL_PREMIUM : 1) >= engine.cost()
        ? engine
        : new Choice(
            () -> written(fragment, fills ? warms(Plans.scans(plan)) : List.of(), engine), cost);
  }

  private Plan written(Fragment fragment, List<Plan.Scan> warms, Choice otherwise) {
    try {
      return fragment.write(planning, warms);
    } catch (Unsupported _) {
      return otherwise.plan().get();
    }
  }

  /** The scans as the engine will run them once it has their columns. */
  private List<Plan.Scan> warms(List<Plan.Scan> scans) {
    if (cache.capacityBytes() == 0) {
      return List.of();
    }
    return Plans.map(
        scans,
        scan -> {
          Plan.Scan bare = Plans.scanWith(scan, scan.fields(), Exprs.TRUE, List.of());
          return Plans.scanOf(
              bare,
              scan.leaves(),
              !scan.fields().isEmpty() && fullScans.get().contains(scan.fields()));
        });
  }

  private Set<List<Plan.Field>> findFullScans() {
    Set<List<Plan.Field>> found = new HashSet<>();
    for (Plan node : Placement.place(root, planning).nodes()) {
      if (node instanceof Plan.Scan scan && scan.full()) {
        found.add(scan.fields());
      }
    }
    return found;
  }

  /** The time to read out of PostgreSQL what the cache lacks of a scan. */
  private double reading(Plan.Scan scan) {
    double cost = 0;
    for (int leaf : scan.leaves()) {
      double blocks = scan.fields().isEmpty() ? 1 - cache.cachedShare(leaf) : 0;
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
