package px.server.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import px.executor.cache.CacheSummary;
import px.server.testing.Await;
import px.server.testing.Sql;
import px.server.testing.TestCluster;

/** The cache lets go of what no query can use any more, and of what may be wrong. */
class StaleEntriesTest {
  private static final String TABLES =
      """
      CREATE TABLE kept AS SELECT generate_series(1, 50000) AS k;
      CREATE TABLE dropped AS SELECT generate_series(1, 100) AS d;
      CREATE TABLE rewritten AS SELECT generate_series(1, 100) AS r;
      ANALYZE;
      """;

  @Test
  void droppedAndRewrittenTablesAreSweptOut() throws SQLException {
    TestCluster cluster = TestCluster.servers();
    try (var node = new LoneNode(cluster.newDatabase("swept", TABLES), 8 << 20, Duration.ZERO)) {
      for (String table : List.of("kept", "dropped", "rewritten")) {
        node.check("TABLE " + table);
      }
      assertThat(columns(node)).containsExactlyInAnyOrder("k", "d", "r");
      node.execute("DROP TABLE dropped; TRUNCATE rewritten");
      Await.until(
          "the sweep",
          () -> {
            assertThat(node.check("SELECT k FROM kept WHERE k = 1").blocksRead()).isZero();
            return columns(node).equals(List.of("k"));
          });
    }
  }

  @Test
  void aQueryThatLostItsSnapshotFailsAndItsTablesLeaveTheCache() throws SQLException {
    TestCluster cluster = TestCluster.shared();
    String database = cluster.newDatabase("discarded", TABLES);
    String cached =
        "SELECT count(DISTINCT relid) FROM polar_px_cache WHERE datname = current_database()";
    try (Connection px = cluster.connect(database);
        Connection watcher = cluster.connect(database);
        Statement statement = px.createStatement()) {
      Sql.execute(watcher, "CREATE EXTENSION polar_monitor; SELECT polar_px_prewarm()");
      Await.until("the cache to show", () -> Sql.value(watcher, cached).equals("3"));
      Sql.execute(watcher, "DELETE FROM kept WHERE k = 1");
      Sql.execute(px, Sql.FORCE_PX);
      px.setAutoCommit(false);
      statement.setFetchSize(1000);
      ResultSet rows = statement.executeQuery("TABLE kept");
      assertThat(
              Sql.rows(
                  watcher,
                  "SELECT pg_terminate_backend(pid, 30000) FROM pg_stat_activity WHERE datname ="
                      + " current_database() AND usename = 'px_coordinator' AND backend_xmin IS NOT"
                      + " NULL"))
          .contains("t");
      assertThatThrownBy(() -> Sql.cells(rows)).hasMessageContaining("could not finish");
      Await.until("the table to go", () -> Sql.value(watcher, cached).equals("2"));
    }
  }

  private static List<String> columns(LoneNode node) {
    return node.summary().columns().stream().map(CacheSummary.CachedColumn::source).toList();
  }
}
