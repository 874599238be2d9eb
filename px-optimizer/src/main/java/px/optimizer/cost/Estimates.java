package px.optimizer.cost;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import px.plan.Plan;
import px.plan.Plans;
import px.plan.QueryPlan;
import px.plan.Route;
import px.plan.Site;
import px.plan.SlicedPlan;

/** Works out the {@link Estimate} of each node of a finished plan. */
public final class Estimates {
  private final SlicedPlan sliced;
  private final Estimator estimator;
  private final IdentityHashMap<Plan, Estimate> found = new IdentityHashMap<>();
  private final Set<Integer> charged = new HashSet<>();

  private Estimates(SlicedPlan sliced, Estimator estimator) {
    this.sliced = sliced;
    this.estimator = estimator;
  }

  /** In the order of {@link QueryPlan#nodes}. */
  public static List<Estimate> of(SlicedPlan sliced, Estimator estimator) {
    Estimates estimates = new Estimates(sliced, estimator);
    estimates.visit(sliced.query().root(), Site.COORDINATOR);
    return Plans.map(
        sliced.query().nodes(), node -> Objects.requireNonNull(estimates.found.get(node)));
  }

  private Estimate visit(Plan plan, Site site) {
    Site below = plan instanceof Plan.Motion motion ? motion.from() : site;
    List<Estimate> inputs =
        new ArrayList<>(Plans.map(Plans.inputs(plan), input -> visit(input, below)));
    if (plan instanceof Plan.SharedScan scan && charged.add(scan.id())) {
      for (QueryPlan.Shared definition : sliced.query().shared()) {
        if (definition.id() == scan.id()) {
          inputs.add(visit(definition.plan(), definition.site()));
        }
      }
    }
    boolean divided = site == Site.WORKERS && !isReplicated(plan);
    int nodes = divided ? sliced.nodes().size() : 1;
    double own =
        (Costs.of(plan, estimator) / nodes + (plan instanceof Plan.Motion ? Costs.MOTION : 0))
            / 1000;
    double total = own + inputs.stream().mapToDouble(Estimate::totalCost).sum();
    double startup =
        switch (plan) {
          case Plan.Aggregate _, Plan.Sort _, Plan.Window _, Plan.SharedScan _ -> total;
          case Plan.Join _ -> inputs.getFirst().startupCost() + inputs.getLast().totalCost();
          default -> inputs.isEmpty() ? 0 : inputs.getFirst().startupCost();
        };
    double rows = estimator.rows(plan);
    double segmentRows = Math.max(1, divided ? rows / (nodes * sliced.dop()) : rows);
    Estimate estimate =
        new Estimate(rows, segmentRows, startup, total, (int) estimator.width(plan));
    found.put(plan, estimate);
    return estimate;
  }

  private static boolean isReplicated(Plan plan) {
    return switch (plan) {
      case Plan.Scan scan -> scan.full();
      case Plan.Motion motion -> motion.route() instanceof Route.Broadcast;
      case Plan.ReplicaSql _, Plan.SharedScan _ -> false;
      default -> Plans.inputs(plan).stream().allMatch(Estimates::isReplicated);
    };
  }
}
