package px.server.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import px.server.testing.Sql;
import px.server.testing.TestCluster;

/** Rows cross between the worker processes, in volumes that fill their windows. */
class MotionsTest {
  private static Ledger ledger;

  @BeforeAll
  static void create() {
    ledger = Ledger.create(TestCluster.shared(), "motions");
    ledger.cluster().runScript(ledger.cluster().px("motions"), "SELECT polar_px_prewarm()");
  }

  @Test
  void eachWorkerSendsRowsToTheOtherByHashAndByBroadcast() throws SQLException {
    for (String motion : List.of("Redistribute", "Broadcast")) {
      String sql =
          "/*+ %s(b) */ SELECT count(*) FROM ledger a JOIN ledger b ON a.id = b.id + 9000"
              .formatted(motion);
      String senders =
          """
          SELECT DISTINCT node FROM polar_px_tasks JOIN polar_px_stages s USING (query_id, stage)
          JOIN polar_px_queries q USING (query_id)
          WHERE q.pid = pg_backend_pid() AND motion LIKE '%%%s%%' AND polar_px_tasks.bytes_sent > 5000
          """;
      try (Connection connection = ledger.connect()) {
        assertThat(Sql.rowsAsPx(connection, sql)).containsExactly("11000");
        assertThat(Sql.rows(connection, senders.formatted(motion.replace("Redistribute", "Hash"))))
            .containsExactlyInAnyOrder("node2", "node3");
      }
    }
  }

  @Test
  void aMergeOfLongStreamsKeepsTheirOrder() throws SQLException {
    String sql = "SELECT id, repeat('x', 200) || id FROM ledger ORDER BY id DESC";
    try (Connection connection = ledger.connect()) {
      assertThat(Sql.plan(connection, sql)).contains("Merge Key");
      assertThat(Sql.rowsAsPx(connection, sql))
          .isEqualTo(
              IntStream.iterate(Ledger.ROWS, id -> id > 0, id -> id - 1)
                  .mapToObj(id -> id + "|" + "x".repeat(200) + id)
                  .toList());
    }
  }

  @Test
  void rangesThatNodesTakeFromEachOtherAreEachReadOnce() throws SQLException {
    try (Connection connection =
        ledger.connect("polar_px_use_cache = off", "polar_px_dop_per_node = 1")) {
      for (int round = 0; round < 10; round++) {
        assertThat(Sql.rowsAsPx(connection, "SELECT count(*), sum(id) FROM ledger"))
            .containsExactly("20000|200010000");
      }
    }
  }
}
