package px.server.schedule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import px.server.node.NodeLoad;
import px.server.settings.PxSettings;
import px.server.settings.Setting;

class PlacerTest {
  private static final PxSettings DEFAULT = PxSettings.DEFAULTS;
  private static final PxSettings LOCAL = DEFAULT.with(Setting.WORKERS_POLICY, "local");
  private static final PxSettings AUTO = DEFAULT.with(Setting.WORKERS_POLICY, "auto");
  private static final NodeLoad PRIMARY = new NodeLoad("node1", 0, true, 8, 0, 0);
  private static final double LARGE = 1e7;

  private final Map<String, Integer> inUse = new HashMap<>();
  private final Map<String, Double> cached = new HashMap<>();
  private final Placer placer = new Placer(node -> inUse.getOrDefault(node, 0));
  private List<NodeLoad> nodes = List.of(PRIMARY, replica(2, 0, 0), replica(3, 0, 0));

  @Test
  void everyReplicaTakesPartAndThePrimaryOnlyWhenAskedFor() {
    assertThat(place(DEFAULT, LARGE)).isEqualTo("[node2, node3] x 3");
    assertThat(place(DEFAULT.with(Setting.USE_PRIMARY, "on"), LARGE))
        .isEqualTo("[node1, node2, node3] x 3");
    assertThat(place(DEFAULT.with(Setting.NODES, "node3,node1"), LARGE))
        .isEqualTo("[node1, node3] x 3");
  }

  @Test
  void thePrimaryStandsInForReplicasOnlyIfThereAreNone() {
    nodes = List.of(PRIMARY);
    assertThat(placer.place(DEFAULT, nodes, true, LARGE, _ -> 0).nodes()).containsExactly("node1");
    assertThatThrownBy(() -> place(DEFAULT, LARGE)).hasMessageContaining("no worker is ready");
  }

  @Test
  void aStalledReplicaIsLeftOut() {
    nodes = List.of(replica(2, 0, 1500), replica(3, 0, 500));
    assertThat(place(DEFAULT, LARGE)).isEqualTo("[node3] x 3");
    assertThatThrownBy(() -> place(DEFAULT.with(Setting.MAX_REPLAY_WAIT, "100ms"), LARGE))
        .hasMessageContaining("polar_px_max_replay_wait");
  }

  @Test
  void localPrefersTheNodeWithTheDataUntilItsCoresAreTaken() {
    cached.put("node3", 1.0);
    inUse.put("node3", 3);
    assertThat(place(LOCAL, LARGE)).isEqualTo("[node3] x 3");
    inUse.put("node3", 9);
    assertThat(place(LOCAL, LARGE)).isEqualTo("[node2] x 3");
  }

  @Test
  void autoGrowsWithTheCostAndShrinksWithTheLoad() {
    assertThat(place(AUTO, 60_000)).isEqualTo("[node2] x 3");
    assertThat(place(AUTO, LARGE)).isEqualTo("[node2, node3] x 8");
    inUse.put("node2", 6);
    assertThat(place(AUTO, LARGE)).isEqualTo("[node2, node3] x 2");
  }

  @Test
  void autoGoesWhereTheDataIsCached() {
    cached.putAll(Map.of("node2", 0.5, "node3", 0.5));
    assertThat(place(AUTO, 60_000)).isEqualTo("[node2, node3] x 2");
    cached.put("node3", 1.0);
    assertThat(place(AUTO, 60_000)).isEqualTo("[node3] x 3");
  }

  @Test
  void autoKeepsANodeWithOtherWorkUnderFourFifths() {
    nodes = List.of(replica(2, 0.5, 0), replica(3, 0, 0));
    assertThat(place(AUTO, LARGE)).isEqualTo("[node2, node3] x 2");
    assertThat(Placer.limit(AUTO, 8, 0.5)).isEqualTo(2);
    nodes = List.of(replica(2, 0.9, 0), replica(3, 0, 0));
    assertThat(place(AUTO, LARGE)).isEqualTo("[node3] x 8");
  }

  @Test
  void withNoRoomAnywhereAutoStillGoesWhereTheDataIsCached() {
    nodes = List.of(replica(2, 0.9, 0), replica(3, 0.9, 0));
    assertThat(place(AUTO, LARGE)).isEqualTo("[node2] x 1");
    cached.putAll(Map.of("node2", 0.5, "node3", 0.5));
    assertThat(place(AUTO, LARGE)).isEqualTo("[node2, node3] x 1");
  }

  private String place(PxSettings settings, double cost) {
    Placement placement =
        placer.place(settings, nodes, false, cost, node -> cached.getOrDefault(node, 0.0));
    return placement.nodes() + " x " + placement.dop();
  }

  private static NodeLoad replica(int number, double otherCpu, long stalledMillis) {
    return new NodeLoad("node" + number, number - 1, false, 8, otherCpu, stalledMillis);
  }
}
