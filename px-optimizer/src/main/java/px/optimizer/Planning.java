package px.optimizer;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.UnaryOperator;
import px.catalog.Unsupported;
import px.optimizer.analysis.Copier;
import px.optimizer.analysis.Facts;
import px.optimizer.analysis.Subqueries;
import px.optimizer.cost.Estimator;
import px.plan.Columns;
import px.plan.Plan;
import px.plan.Plans;
import px.plan.QueryPlan;
import px.plan.Site;

/** The state that the passes over one query share. */
public final class Planning {
  /** Deeply nested subqueries can double their copies at every level. */
  private static final int MOST_COPIED_COLUMNS = 200_000;

  private final Environment environment;
  private final Columns columns;
  private final QueryPlan bound;
  private final Map<Integer, QueryPlan.Shared> shared = new HashMap<>();
  private final Facts facts;
  private final Estimator estimator;
  private List<String> nodeNames;
  private int nextSharedId = 1;
  private int copiedColumns;

  Planning(Environment environment, Columns columns, QueryPlan bound) {
    this.bound = bound;
    this.environment = environment;
    this.columns = columns;
    this.nodeNames = environment.nodes();
    this.facts = new Facts(environment.catalog(), id -> shared(id).plan());
    this.estimator = new Estimator(environment, id -> shared(id).plan());
    bound.shared().forEach(this::define);
  }

  public Environment environment() {
    return environment;
  }

  public Columns columns() {
    return columns;
  }

  public Facts facts() {
    return facts;
  }

  public Estimator estimator() {
    return estimator;
  }

  public int nodes() {
    return nodeNames.size();
  }

  List<String> nodeNames() {
    return nodeNames;
  }

  /** For a plan that must run once only. Different seeds spread such plans over the nodes. */
  public void confineToOneNode(int seed) {
    nodeNames = List.of(nodeNames.get(Math.floorMod(seed, nodeNames.size())));
  }

  /** The query as the binder gave it. */
  public QueryPlan bound() {
    return bound;
  }

  /** The root, and each definition that it needs. */
  public List<Plan> plans(Plan root) {
    List<Plan> plans = new ArrayList<>(List.of(root));
    sharedBelow(root).forEach(id -> plans.add(shared(id).plan()));
    return plans;
  }

  public QueryPlan.Shared shared(int id) {
    return Objects.requireNonNull(shared.get(id));
  }

  /** Adds or replaces a definition. */
  public void define(QueryPlan.Shared definition) {
    shared.put(definition.id(), definition);
    nextSharedId = Math.max(nextSharedId, definition.id() + 1);
  }

  public void redefine(int id, Plan plan) {
    QueryPlan.Shared old = shared(id);
    define(new QueryPlan.Shared(id, old.name(), plan, old.site()));
  }

  /** Whether a plan only picks rows out of a table, which is as quick as reading them back. */
  public static boolean isScan(Plan plan) {
    return !Plans.any(
        plan,
        node ->
            !(node instanceof Plan.Scan
                || node instanceof Plan.Filter
                || node instanceof Plan.Project));
  }

  /**
   * A plan with the same outputs whose copies all give the same rows, cheaply: a reader of a new
   * shared plan, unless it is a mere scan.
   */
  public Plan reusable(String name, Plan plan) {
    if (isScan(plan)) {
      return plan;
    }
    int id = nextSharedId;
    Plan copy = copy(plan).plan();
    define(new QueryPlan.Shared(id, name, Plans.select(copy, copy.outputs()), Site.WORKERS));
    return new Plan.SharedScan(id, plan.outputs());
  }

  public Copier.Copy copy(Plan plan) {
    Copier.Copy copy = Copier.copy(plan, columns);
    copiedColumns += copy.renamed().size();
    if (copiedColumns > MOST_COPIED_COLUMNS) {
      throw new Unsupported("its subqueries are nested too deeply");
    }
    return copy;
  }

  /** The ids of the definitions that a plan needs, each before those that read it. */
  public List<Integer> sharedBelow(Plan root) {
    if (shared.isEmpty()) {
      return List.of();
    }
    Set<Integer> ordered = new LinkedHashSet<>();
    collectShared(root, ordered);
    return List.copyOf(ordered);
  }

  private void collectShared(Plan root, Set<Integer> ordered) {
    Subqueries.forEachNode(
        root,
        node -> {
          if (node instanceof Plan.SharedScan scan && !ordered.contains(scan.id())) {
            collectShared(shared(scan.id()).plan(), ordered);
            ordered.add(scan.id());
          }
        });
  }

  /** Runs a pass over each definition that the root needs, then over the root. */
  public Plan everywhere(Plan root, UnaryOperator<Plan> pass) {
    for (int id : sharedBelow(root)) {
      redefine(id, pass.apply(shared(id).plan()));
    }
    return pass.apply(root);
  }
}
