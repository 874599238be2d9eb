package px.server.rehearsal;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import px.catalog.connect.ConnectionPools;
import px.server.testing.TestCluster;

class RehearsalTest {
  @Test
  void everyQueryRunsInTheEngineAndHasRows() {
    try (var pools = new ConnectionPools(TestCluster.shared().primary("postgres"), 1)) {
      var stage = new Stage(pools, Integer.MAX_VALUE);
      assertThat(Rehearsal.queries())
          .isNotEmpty()
          .allSatisfy(sql -> assertThat(stage.perform(stage.plan(sql))).as(sql).isPositive());
    }
  }
}
