package px.optimizer.distribute;

import com.google.common.math.LongMath;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import px.optimizer.CacheContents;
import px.optimizer.Planning;
import px.optimizer.analysis.Projections;
import px.optimizer.cost.Costs;
import px.optimizer.cost.Estimator;
import px.optimizer.cost.PostgresCosts;
import px.plan.Column;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.Plan;
import px.plan.Plans;
import px.plan.QueryPlan;

/**
 * Places motions by cost. Going up the plan, it keeps for each operator the cheapest way to deliver
 * each {@link Distribution}; at least one of them is not replicated. A sorted result is on the
 * coordinator, and so is what is computed from it, which keeps its order.
 */
public final class Placement {
  /** A table that takes more of each node's cache than this is not read whole from it. */
  private static final double FULL_SCAN_CACHE_SHARE = 0.5;

  /** For each value and each further node: a full scan has them all keep it cached and fresh. */
  private static final double EXTRA_COPY = 1;

  private static final double MOSTLY = 0.95;

  /** Copies that take no longer than this to read are read by the query that wants them. */
  private static final double QUICK_COPIES = 10e6;

  private final Planning planning;
  private final Estimator estimator;
  private final Motions motions;
  private final boolean paysForCopies;
  private final Map<Integer, Placed> shared = new HashMap<>();

  private Placement(Planning planning, boolean paysForCopies) {
    this.paysForCopies = paysForCopies;
    this.planning = planning;
    this.estimator = planning.estimator();
    this.motions = new Motions(planning.nodes());
  }

  /** The best plan once every node has cached what its full scans read. */
  public static QueryPlan place(Plan root, Planning planning) {
    return place(root, planning, new Placement(planning, false));
  }

  /** The best plan for what each node has cached now. */
  public static QueryPlan placeAsCached(Plan root, Planning planning) {
    return place(root, planning, new Placement(planning, true));
  }

  /** The full scans whose rows only their home nodes have, unless they are quick to read. */
  public static List<Plan.Scan> missingCopies(QueryPlan query, Planning planning) {
    var placement = new Placement(planning, true);
    List<Plan.Scan> missing = new ArrayList<>();
    for (Plan node : query.nodes()) {
      if (node instanceof Plan.Scan scan
          && scan.full()
          && placement.copying(scan) > 0
          && placement.fitsEveryCache(scan)) {
        missing.add(Plans.scanWith(scan, scan.fields(), Exprs.TRUE, List.of()));
      }
    }
    return missing.stream().mapToDouble(placement::copying).sum() > QUICK_COPIES
        ? missing
        : List.of();
  }

  private static QueryPlan place(Plan root, Planning planning, Placement placement) {
    List<QueryPlan.Shared> definitions = new ArrayList<>();
    for (int id : planning.sharedBelow(root)) {
      QueryPlan.Shared definition = planning.shared(id);
      Placed best = Placed.cheapest(Motions.movable(placement.ways(definition.plan(), List.of())));
      placement.shared.put(id, best);
      definitions.add(new QueryPlan.Shared(id, definition.name(), best.plan(), best.site()));
    }
    return new QueryPlan(
        placement.motions.toCoordinator(placement.ways(root, List.of())).plan(), definitions);
  }

  /** Takes the columns by which an operator above will group these rows. */
  private List<Placed> ways(Plan plan, List<Column> wanted) {
    List<List<Placed>> inputs =
        Plans.map(Plans.inputs(plan), input -> ways(input, wantedBy(plan, wanted)));
    double rows = estimator.rows(plan);
    double work = Costs.of(plan, estimator);
    List<Placed> ways =
        switch (plan) {
          case Plan.Scan scan -> scan(scan, rows, work);
          case Plan.Values _ ->
              List.of(
                  new Placed(plan, Distribution.COORDINATOR, rows, work),
                  new Placed(plan, motions.everywhere(), rows, work));
          case Plan.ReplicaSql _ -> List.of(new Placed(plan, Distribution.SCATTERED, rows, 0));
          case Plan.SharedScan scan -> List.of(sharedScan(scan, rows));
          case Plan.Filter _, Plan.Generate _ ->
              Plans.map(inputs.getFirst(), input -> motions.above(input, plan, rows, work));
          case Plan.Project project ->
              Plans.map(inputs.getFirst(), input -> project(project, input, work));
          case Plan.Join join ->
              new JoinPlacement(planning, motions, join, inputs.getFirst(), inputs.getLast())
                  .ways();
          case Plan.Aggregate aggregate ->
              new AggregatePlacement(planning, motions, aggregate, wanted).ways(inputs.getFirst());
          case Plan.Window window -> window(window, inputs.getFirst(), work);
          case Plan.Sort sort ->
              List.of(
                  Placed.cheapest(
                      Motions.movable(inputs.getFirst()).map(in -> sort(sort, in, work))));
          case Plan.Limit limit ->
              List.of(
                  Placed.cheapest(Motions.movable(inputs.getFirst()).map(in -> limit(limit, in))));
          case Plan.Append append -> append(append, inputs, rows);
          case Plan.Motion _ -> throw new IllegalArgumentException("the plan is placed already");
        };
    Map<Distribution, Placed> best = new LinkedHashMap<>();
    ways.forEach(way -> best.merge(way.distribution(), way, (a, b) -> b.cost() < a.cost() ? b : a));
    return List.copyOf(best.values());
  }

  private static List<Column> wantedBy(Plan plan, List<Column> above) {
    return switch (plan) {
      case Plan.Aggregate aggregate -> aggregate.keys();
      case Plan.Window window -> window.partition();
      case Plan.Filter _ -> above;
      case Plan.Project project when !above.isEmpty() -> {
        Map<Column, Expr> definitions = Projections.definitions(project);
        yield Plans.map(
            above, column -> definitions.get(column) instanceof Column source ? source : column);
      }
      default -> List.of();
    };
  }

  private List<Placed> scan(Plan.Scan scan, double rows, double work) {
    Placed partial = new Placed(scan, Distribution.SCATTERED, rows, work / planning.nodes());
    if (motions.isSingleNode()) {
      return List.of(partial);
    }
    Plan full = Plans.scanOf(scan, scan.leaves(), true);
    double read = estimator.tables().rows(scan);

    double others =
        fitsEveryCache(scan)
            ? read * scan.fields().size() * EXTRA_COPY * (planning.nodes() - 1)
                + (paysForCopies ? copying(scan) : 0)
            : PostgresCosts.copying(read, scan.fields().size()) * (1 - 1.0 / planning.nodes());
    return List.of(partial, new Placed(full, Distribution.REPLICATED, rows, work + others));
  }

  /** The time for a node to read what it lacks of a scan's fields, and other nodes have. */
  private double copying(Plan.Scan scan) {
    CacheContents cache = planning.environment().cache();
    double time = 0;
    for (int leaf : scan.leaves()) {
      double blocks = 0;
      int columns = 0;
      for (Plan.Field field : scan.fields()) {
        double everywhere = cache.replicatedShare(leaf, field.source());
        if (everywhere < MOSTLY) {
          blocks = Math.max(blocks, cache.cachedShare(leaf, field.source()) - everywhere);
          columns++;
        }
      }
      time += PostgresCosts.copying(estimator.tables().rows(leaf) * blocks, columns);
    }
    return time;
  }

  /** A second copy is not worth evicting anything for. */
  private boolean fitsEveryCache(Plan.Scan scan) {
    CacheContents cache = planning.environment().cache();
    double bytes = estimator.tables().cachedBytes(scan);
    if (bytes >= (double) cache.capacityBytes() * FULL_SCAN_CACHE_SHARE) {
      return false;
    }
    return bytes < (double) cache.freeBytes() * FULL_SCAN_CACHE_SHARE
        || scan.leaves().stream()
            .allMatch(leaf ->
                scan.fields().stream()
                    .allMatch(field -> cache.replicatedShare(leaf, field.source()) > MOSTLY));
  }

  private Placed sharedScan(Plan.SharedScan scan, double rows) {
    Placed definition = Objects.requireNonNull(shared.get(scan.id()));
    Distribution distribution = byPosition(definition, scan.outputs());
    return new Placed(scan, distribution, rows, 0);
  }

  private static Distribution byPosition(Placed input, List<Column> outputs) {
    List<Column> before = input.plan().outputs();
    return input
        .distribution()
        .renamed(c -> before.contains(c) ? List.of(outputs.get(before.indexOf(c))) : List.of());
  }

  private Placed project(Plan.Project project, Placed input, double work) {
    Placed placed = motions.above(input, project, input.rows(), work);
    Distribution distribution =
        input
            .distribution()
            .renamed(column ->
                project.assignments().stream()
                    .filter(assignment -> assignment.value().equals(column))
                    .map(Plan.Assignment::column)
                    .toList());
    return new Placed(placed.plan(), distribution, placed.rows(), placed.cost());
  }

  /** Never replicated: the nodes could break ties differently. */
  private List<Placed> window(Plan.Window window, List<Placed> inputs, double work) {
    List<Placed> ready = new ArrayList<>(List.of(motions.toCoordinator(inputs)));
    Motions.movable(inputs)
        .filter(input -> motions.groups(input, window.partition()))
        .forEach(ready::add);
    List<Column> keys = Motions.hashable(window.partition());
    if (!keys.isEmpty()) {
      ready.add(motions.toHomeOf(inputs, keys));
    }
    return Plans.map(ready, input -> motions.above(input, window, input.rows(), work));
  }

  private Placed sort(Plan.Sort sort, Placed input, double work) {
    double rows = estimator.rows(sort);
    if (input.isOnCoordinator()) {
      return motions.above(input, sort, rows, work);
    }
    Placed sorted =
        motions.above(input, sort, Math.min(input.rows(), rows * planning.nodes()), work);
    if (sort.keys().stream().allMatch(key -> key.column().type().ordersNatively())) {
      return motions.gather(sorted, sort.keys());
    }
    Placed gathered = motions.gather(sorted.rows() < input.rows() ? sorted : input, List.of());
    return motions.above(gathered, sort, rows, work * gathered.rows() / input.rows());
  }

  /** No node needs to send more rows than the limit skips and keeps. */
  private Placed limit(Plan.Limit limit, Placed input) {
    Placed sent = input;
    if (input.isPartitioned() && limit.count() != Plan.Limit.ALL) {
      long wanted = LongMath.saturatedAdd(limit.offset(), limit.count());
      double rows = Math.min(input.rows(), (double) wanted * planning.nodes());
      sent = motions.above(input, new Plan.Limit(input.plan(), 0, wanted), rows, 0);
    }
    return motions.above(motions.gather(sent, List.of()), limit, estimator.rows(limit), 0);
  }

  private List<Placed> append(Plan.Append append, List<List<Placed>> inputs, double rows) {
    List<List<Placed>> choices = new ArrayList<>();
    choices.add(Plans.map(inputs, motions::toCoordinator));
    choices.add(Plans.map(inputs, ways -> Placed.cheapest(motions.partitioned(ways).stream())));
    if (inputs.stream().allMatch(ways -> ways.stream().anyMatch(Placed::isReplicated))) {
      choices.add(Plans.map(inputs, motions::toEveryNode));
    }
    return Plans.map(
        choices,
        parts ->
            new Placed(
                new Plan.Append(Plans.map(parts, Placed::plan), append.outputs()),
                parts.getFirst().distribution().keeping(List.of()),
                rows,
                parts.stream().mapToDouble(Placed::cost).sum()));
  }
}
