package px.server.schedule;

import static java.util.Comparator.comparingDouble;
import static java.util.Comparator.comparingInt;

import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.function.ToIntFunction;
import px.catalog.Unsupported;
import px.server.node.NodeLoad;
import px.server.settings.PxSettings;
import px.server.settings.WorkersPolicy;

/** The three policies: which nodes run a query, with how many segments, and how many fit there. */
final class Placer {
  /** Where other work runs, px keeps the sum under this share of the cores. */
  private static final double CPU_CEILING = 0.8;

  /** Less than this is the noise of px's own replicas and clients. */
  private static final double OTHER_WORK = 0.3;

  /** PostgreSQL's cost of a few milliseconds' work in the engine; a smaller share does not pay. */
  private static final double COST_PER_SEGMENT = 20_000;

  private final ToIntFunction<String> workersInUse;

  Placer(ToIntFunction<String> workersInUse) {
    this.workersInUse = workersInUse;
  }

  /**
   * Places a query.
   *
   * @param ready every node that could take work
   * @param cost PostgreSQL's
   * @param cached from 0 to 1: how much of what the query reads a node holds
   * @throws Unsupported if no node qualifies
   */
  Placement place(
      PxSettings settings,
      List<NodeLoad> ready,
      boolean noReplicas,
      double cost,
      ToDoubleFunction<String> cached) {
    List<NodeLoad> nodes = eligible(settings, ready, settings.usePrimary() || noReplicas);
    return switch (settings.workersPolicy()) {
      case MULTI_NODES -> placement(nodes, settings.dop());
      case LOCAL -> placement(best(nodes, 1, cached), settings.dop());
      case AUTO -> automatic(settings, nodes, cost, cached);
    };
  }

  /** The most workers that may be in use on the node once a query is admitted there. */
  static int limit(PxSettings settings, int cores, double otherCpu) {
    int limit = settings.maxWorkers() == 0 ? Integer.MAX_VALUE : settings.maxWorkers();
    return settings.workersPolicy() == WorkersPolicy.AUTO && otherCpu > OTHER_WORK
        ? Math.min(limit, Math.max(1, spareCores(cores, otherCpu)))
        : limit;
  }

  private static List<NodeLoad> eligible(
      PxSettings settings, List<NodeLoad> ready, boolean usePrimary) {
    List<String> named = settings.nodes();
    List<NodeLoad> chosen =
        ready.stream()
            .filter(node ->
                named.isEmpty() ? usePrimary || !node.primary() : named.contains(node.name()))
            .toList();
    if (chosen.isEmpty()) {
      throw new Unsupported(
          named.isEmpty()
              ? "no worker is ready; see polar_cluster_info"
              : "no node of polar_px_nodes (%s) is ready".formatted(String.join(", ", named)));
    }
    long patience = settings.maxReplayWait().toMillis();
    List<NodeLoad> current =
        chosen.stream().filter(node -> node.stalledMillis() <= patience).toList();
    if (current.isEmpty()) {
      throw new Unsupported("every replica lags by more than polar_px_max_replay_wait");
    }
    return current;
  }

  private Placement automatic(
      PxSettings settings, List<NodeLoad> nodes, double cost, ToDoubleFunction<String> cached) {
    List<NodeLoad> calm = nodes.stream().filter(Placer::hasRoom).toList();
    if (calm.isEmpty()) {
      // The primary would spend far more CPU on the query than a worker on each node does.
      List<NodeLoad> holding = holders(nodes, cached);
      return placement(holding.isEmpty() ? best(nodes, 1, cached) : holding, 1);
    }
    int segments = (int) Math.clamp(cost / COST_PER_SEGMENT, 1, Integer.MAX_VALUE);
    int cores = calm.stream().mapToInt(NodeLoad::cores).min().orElseThrow();
    int wanted = Math.max(Math.ceilDiv(segments, cores), holders(calm, cached).size());
    List<NodeLoad> chosen = best(calm, wanted, cached);
    int dop = Math.ceilDiv(segments, chosen.size());
    for (NodeLoad node : chosen) {
      int room = Math.min(node.cores(), limit(settings, node.cores(), node.otherCpu()));
      dop = Math.min(dop, room - workersInUse.applyAsInt(node.name()));
    }
    return placement(chosen, Math.max(1, dop));
  }

  /** Those that must take part, or what they hold of the data would have to be read again. */
  private List<NodeLoad> holders(List<NodeLoad> nodes, ToDoubleFunction<String> cached) {
    List<NodeLoad> withAll =
        nodes.stream().filter(node -> cached.applyAsDouble(node.name()) >= 1).toList();
    return withAll.isEmpty()
        ? nodes.stream().filter(node -> cached.applyAsDouble(node.name()) > 0).toList()
        : best(withAll, 1, cached);
  }

  private static boolean hasRoom(NodeLoad node) {
    return node.otherCpu() <= OTHER_WORK || spareCores(node.cores(), node.otherCpu()) >= 1;
  }

  private static int spareCores(int cores, double otherCpu) {
    return (int) ((CPU_CEILING - otherCpu) * cores);
  }

  /** The least loaded nodes; among like ones, those that hold the most of the data. */
  private List<NodeLoad> best(List<NodeLoad> nodes, int count, ToDoubleFunction<String> cached) {
    return nodes.stream()
        .sorted(
            comparingDouble((NodeLoad node) -> Math.floor(pressure(node)))
                .thenComparingDouble(node -> -cached.applyAsDouble(node.name()))
                .thenComparingInt(node -> workersInUse.applyAsInt(node.name()))
                .thenComparingInt(NodeLoad::ordinal))
        .limit(count)
        .toList();
  }

  /** At 1 and above, a further query would have to share a core. */
  private double pressure(NodeLoad node) {
    return node.otherCpu() / CPU_CEILING
        + workersInUse.applyAsInt(node.name()) / (double) node.cores();
  }

  private static Placement placement(List<NodeLoad> nodes, int dop) {
    return new Placement(
        nodes.stream().sorted(comparingInt(NodeLoad::ordinal)).map(NodeLoad::name).toList(), dop);
  }
}
