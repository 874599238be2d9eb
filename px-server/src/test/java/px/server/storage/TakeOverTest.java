package px.server.storage;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import px.executor.run.Backlog;
import px.executor.run.BlockRange;
import px.executor.run.Granules;
import px.plan.Plan;
import px.server.testing.TestCluster;

/** Two nodes can differ on which blocks are settled: one may have heard of a later commit. */
class TakeOverTest {
  private static final String SQL = "SELECT id, n FROM t";
  private static final String TABLE =
      "CREATE TABLE t WITH (fillfactor = 10) AS SELECT generate_series(1, 2000) AS id, 0 AS n";

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void eachBlockIsReadOnce(boolean homeKnowsMore) throws SQLException {
    try (var node = new LoneNode(TestCluster.servers().database("take_over", TABLE), 0)) {
      List<String> expected = node.expected(SQL);
      Queue<BlockRange> givenUp = new ConcurrentLinkedQueue<>();
      Granules home = new Half(0, givenUp);
      Granules taker = new Half(1, givenUp);
      try (LoneNode.Started query = node.start(SQL, Function.identity());
          LoneNode.Started early = query.on(homeKnowsMore ? taker : home)) {
        node.execute("UPDATE t SET n = n + 1 WHERE id % 150 = 0 AND id < 1500");
        node.check(SQL);
        try (LoneNode.Started late = query.on(homeKnowsMore ? home : taker)) {
          List<String> rows = new ArrayList<>((homeKnowsMore ? late : early).finish().rows());
          assertThat(givenUp).isNotEmpty();
          rows.addAll((homeKnowsMore ? early : late).finish().rows());
          assertThat(givenUp).isEmpty();
          assertThat(rows.stream().sorted().toList()).isEqualTo(expected);
        }
      }
    }
  }

  /** Node 0 gives up all that it can, and node 1 takes it. */
  private record Half(int node, Queue<BlockRange> givenUp) implements Granules {
    @Override
    public int blocksPerGranule() {
      return 4;
    }

    @Override
    public boolean isMine(int relation, int granule) {
      return granule % 2 == node;
    }

    @Override
    public int nodes() {
      return 2;
    }

    @Override
    public boolean share(Plan operator, Backlog<?> backlog) {
      Optional<BlockRange> blocks;
      while (node == 0 && (blocks = backlog.giveUp(new Bid(-1, false))).isPresent()) {
        givenUp.add(blocks.get());
      }
      return true;
    }

    @Override
    public Optional<BlockRange> takeOver(Plan operator, Bid bid) {
      return Optional.ofNullable(node == 1 ? givenUp.poll() : null);
    }
  }
}
