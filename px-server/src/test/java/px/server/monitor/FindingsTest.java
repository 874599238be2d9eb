package px.server.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import px.plan.ProcessReport.Counter;
import px.plan.ProcessReport.Operator;
import px.plan.ProcessReport.Segment;

class FindingsTest {
  private static Usage.Share share(String node, long rows, Map<Counter, Long> counters) {
    return new Usage.Share(node, new Operator(0, List.of(new Segment(rows, 0, 0)), counters));
  }

  private static Usage rows(long first, long second) {
    return new Usage(List.of(share("node2", first, Map.of()), share("node3", second, Map.of())));
  }

  private static Usage counted(Counter counter, long amount) {
    return new Usage(
        List.of(share("node2", 0, Map.of()), share("node3", 0, Map.of(counter, amount))));
  }

  @Test
  void eachSpeaksUpPastItsThresholdOnly() {
    assertThat(Findings.skew(rows(10_000, 90_000), 2).orElseThrow())
        .startsWith("Skew: node3 got 90%");
    assertThat(Findings.skew(rows(40_000, 60_000), 2)).isEmpty();
    assertThat(Findings.skew(rows(0, 100), 2)).isEmpty();
    assertThat(Findings.badEstimate(rows(50_000, 50_000), 500).orElseThrow())
        .contains("500 rows", "100,000 came");
    assertThat(Findings.badEstimate(rows(50_000, 50_000), 1e9)).isEmpty();
    assertThat(Findings.spill(counted(Counter.SPILLED_BYTES, 2 << 20)).orElseThrow())
        .contains("2,048 kB");
    assertThat(Findings.spill(rows(1, 1))).isEmpty();
    assertThat(Findings.coldCache(counted(Counter.REPLICA_BLOCKS, 100)).orElseThrow())
        .contains("100%");
    assertThat(Findings.coldCache(counted(Counter.CACHE_BLOCKS, 100))).isEmpty();
    assertThat(Findings.laggingReplica(counted(Counter.REPLAY_WAIT_NANOS, 250_000_000)))
        .contains("Lagging replica: node3 waited 250 ms for replay.");
    assertThat(Findings.laggingReplica(counted(Counter.REPLAY_WAIT_NANOS, 1_000_000))).isEmpty();
  }
}
