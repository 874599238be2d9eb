package px.optimizer.distribute;

import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import px.optimizer.cost.Costs;
import px.plan.Column;
import px.plan.Plan;
import px.plan.Plans;
import px.plan.Route;
import px.plan.SortKey;

/**
 * Brings rows to where an operator needs them, with a motion only if they are not there yet. On a
 * single node, rows at the workers are partitioned, grouped and replicated all at once.
 */
final class Motions {
  /** The coordinator serves every session and does not grow with the cluster. */
  private static final double COORDINATOR_PREMIUM = 2.5;

  private final int nodes;

  Motions(int nodes) {
    this.nodes = nodes;
  }

  boolean isSingleNode() {
    return nodes == 1;
  }

  /** That of rows which every node computes for itself. */
  Distribution everywhere() {
    return isSingleNode() ? Distribution.SCATTERED : Distribution.REPLICATED;
  }

  boolean groups(Placed input, Collection<Column> columns) {
    return isSingleNode() || input.distribution().groups(columns);
  }

  /** One node's part of some work on rows that lie so. */
  double share(Distribution distribution, double work) {
    return switch (distribution.layout()) {
      case COORDINATOR -> work * COORDINATOR_PREMIUM;
      case REPLICATED -> work;
      case PARTITIONED -> work / nodes;
    };
  }

  /** Runs an operator of one input where that input is. */
  Placed above(Placed input, Plan operator, double rows, double work) {
    Plan plan = Plans.withInputs(operator, List.of(input.plan()));
    return new Placed(
        plan, input.distribution(), rows, input.cost() + share(input.distribution(), work));
  }

  Placed toCoordinator(List<Placed> ways) {
    return Placed.cheapest(movable(ways).map(way -> gather(way, List.of())));
  }

  Placed toEveryNode(List<Placed> ways) {
    return Placed.cheapest(
        ways.stream()
            .map(way ->
                way.isReplicated() || (isSingleNode() && way.isPartitioned())
                    ? way
                    : broadcast(way)));
  }

  /** Partitioned by exactly these keys, so as to meet the other side of a join. */
  Placed toHomeOf(List<Placed> ways, List<Column> keys) {
    return Placed.cheapest(movable(ways).map(way -> isHashedBy(way, keys) ? way : hash(way, keys)));
  }

  /** The ways that have each row on one node; those from the coordinator spread out. */
  List<Placed> partitioned(List<Placed> ways) {
    List<Placed> found = ways.stream().filter(Placed::isPartitioned).toList();
    if (!found.isEmpty()) {
      return found;
    }
    Placed gathered = toCoordinator(ways);
    return List.of(hash(gathered, hashable(gathered.plan().outputs()).stream().limit(1).toList()));
  }

  Placed gather(Placed input, List<SortKey> mergeKeys) {
    if (input.isOnCoordinator()) {
      return input;
    }
    return move(input, new Route.Gather(mergeKeys), Distribution.COORDINATOR, 1.0 / nodes, 1);
  }

  Placed broadcast(Placed input) {
    double remote = (nodes - 1.0) / nodes;
    return input.isOnCoordinator()
        ? move(input, new Route.Broadcast(), everywhere(), nodes, 1)
        : move(input, new Route.Broadcast(), everywhere(), remote, remote);
  }

  /**
   * The same motion between workers, of only a share of its rows: those with one of the keys that
   * its receivers send first.
   */
  Placed filtered(Placed input, UnaryOperator<Placed> mover, double share, double keys) {
    Placed moved =
        mover.apply(
            new Placed(input.plan(), input.distribution(), input.rows() * share, input.cost()));
    Plan.Motion motion = (Plan.Motion) moved.plan();
    double filtering =
        Costs.MOTION + Costs.sharingKeys(keys) + Costs.filtering(input.rows()) / nodes;
    return new Placed(
        new Plan.Motion(motion.input(), 0, motion.from(), motion.route(), true),
        moved.distribution(),
        moved.rows(),
        moved.cost() + filtering);
  }

  Placed hash(Placed input, List<Column> keys) {
    double each = 1.0 / nodes;
    return move(
        input,
        new Route.Hash(keys),
        Distribution.hashed(keys),
        input.isOnCoordinator() ? 1 : each,
        each);
  }

  static Stream<Placed> movable(List<Placed> ways) {
    return ways.stream().filter(way -> !way.isReplicated());
  }

  static List<Column> hashable(List<Column> columns) {
    return columns.stream().filter(column -> column.type().equatesNatively()).toList();
  }

  private boolean isHashedBy(Placed way, List<Column> keys) {
    List<Set<Column>> present = way.distribution().keys();
    return (isSingleNode() && way.isPartitioned())
        || (present.size() == keys.size()
            && IntStream.range(0, keys.size()).allMatch(i -> present.get(i).contains(keys.get(i))));
  }

  /** Takes the shares of all rows that one process sends and that one receives. */
  private static Placed move(
      Placed input, Route route, Distribution result, double sent, double received) {
    double work = Costs.moving(input.rows(), input.plan().outputs().size()) * (sent + received) / 2;
    Plan motion = new Plan.Motion(input.plan(), 0, input.site(), route, false);
    return new Placed(motion, result, input.rows(), input.cost() + Costs.MOTION + work);
  }
}
