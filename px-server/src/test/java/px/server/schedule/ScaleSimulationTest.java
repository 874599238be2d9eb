package px.server.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import px.server.node.Homes;
import px.server.node.NodeLoad;
import px.server.settings.PxSettings;
import px.server.settings.Setting;

/** Drives placement, admission and granule homes with clusters larger than a test can start. */
class ScaleSimulationTest {
  /** A table of 100 GB. */
  private static final int GRANULES = 25_600;

  private static final int TABLE = 16_384;
  private static final int CORES = 16;

  private final Admission admission = new Admission();
  private final Placer placer = new Placer(admission::inUse);

  @ParameterizedTest
  @ValueSource(ints = {16, 64})
  void granulesAreBalancedAndOnlyOneNodesShareMoves(int size) {
    List<NodeLoad> nodes = cluster(size);
    List<String> homes = homes(nodes);
    double busiest = busiestOverMean(homes, size);

    List<String> grown = homes(cluster(size + 1));
    List<Integer> joined = moved(homes, grown);
    String leaver = nodes.get(size / 2).name();
    List<Integer> left =
        moved(homes, homes(nodes.stream().filter(node -> !node.name().equals(leaver)).toList()));

    System.out.printf(
        "%d nodes: busiest has %.3f of the mean; a join moves %.2f%%, a leave %.2f%%%n",
        size, busiest, 100.0 * joined.size() / GRANULES, 100.0 * left.size() / GRANULES);
    assertThat(busiest).isLessThan(1.2);
    assertThat(joined.stream().map(grown::get)).containsOnly("node" + (size + 2));
    assertThat(left.stream().map(homes::get)).containsOnly(leaver);
    assertThat(joined.size()).isLessThan((int) (1.2 * GRANULES / (size + 1)));
  }

  @ParameterizedTest
  @ValueSource(ints = {16, 64})
  void autoSpreadsAMixOfQueriesWithinTheLimit(int size) {
    record Running(Admission.Ticket ticket, Placement placement) {}
    PxSettings auto = PxSettings.DEFAULTS.with(Setting.WORKERS_POLICY, "auto");
    List<NodeLoad> nodes = cluster(size);
    Queue<Running> running = new ArrayDeque<>();
    Map<String, Integer> work = nodes.stream().collect(Collectors.toMap(NodeLoad::name, _ -> 0));
    var random = new Random(size);
    for (int query = 0; query < 3000; query++) {
      double cost = 50_000 * Math.pow(100, random.nextDouble());
      Placement placement = placer.place(auto, nodes, false, cost, _ -> 0);
      Map<String, Integer> limits =
          placement.nodes().stream()
              .collect(Collectors.toMap(Function.identity(), _ -> Placer.limit(auto, CORES, 0)));
      var next =
          new Running(
              admission.enqueue(limits, placement.dop(), Duration.ofHours(1), Duration.ZERO),
              placement);
      running.add(next);
      while (!next.ticket().granted().isDone() || running.size() > size) {
        Running oldest = running.remove();
        oldest.placement().nodes().forEach(oldest.ticket()::release);
      }
      for (String node : placement.nodes()) {
        assertThat(admission.inUse(node)).isLessThanOrEqualTo(auto.maxWorkers());
        work.merge(node, placement.dop(), Integer::sum);
      }
    }
    IntSummaryStatistics load = work.values().stream().mapToInt(n -> n).summaryStatistics();
    System.out.printf(
        "%d nodes under auto: busiest has %.3f of the mean work%n",
        size, load.getMax() / load.getAverage());
    assertThat(load.getMax() / load.getAverage()).isLessThan(1.2);
  }

  private List<String> homes(List<NodeLoad> cluster) {
    List<String> names = placer.place(PxSettings.DEFAULTS, cluster, false, 1e9, _ -> 0).nodes();
    assertThat(names).isEqualTo(cluster.stream().map(NodeLoad::name).toList());
    var homes = new Homes(cluster.stream().mapToInt(NodeLoad::ordinal).toArray(), TABLE);
    return IntStream.range(0, GRANULES).mapToObj(granule -> names.get(homes.of(granule))).toList();
  }

  private static List<Integer> moved(List<String> before, List<String> after) {
    return IntStream.range(0, GRANULES)
        .filter(granule -> !before.get(granule).equals(after.get(granule)))
        .boxed()
        .toList();
  }

  private static double busiestOverMean(List<String> homes, int nodes) {
    Map<String, Long> counts =
        homes.stream().collect(Collectors.groupingBy(Function.identity(), Collectors.counting()));
    return counts.values().stream().reduce(0L, Math::max) * nodes / (double) GRANULES;
  }

  private static List<NodeLoad> cluster(int size) {
    return IntStream.rangeClosed(1, size)
        .mapToObj(ordinal -> new NodeLoad("node" + (ordinal + 1), ordinal, false, CORES, 0, 0))
        .toList();
  }
}
