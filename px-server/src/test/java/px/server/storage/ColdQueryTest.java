package px.server.storage;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import px.server.testing.Await;
import px.server.testing.Sql;
import px.server.testing.TestCluster;

/** A query's way from the replicas to the cache, and back. */
class ColdQueryTest {
  private static final String SCHEMA =
      """
      CREATE TABLE sale AS SELECT g AS id, g % 1000 AS item, g % 7 AS qty FROM generate_series(1, 200000) g;
      CREATE INDEX ON sale (item);
      ANALYZE sale;
      """;

  /** PostgreSQL needs its index for a few rows, and px would group the table. */
  private static final String QUERY =
      """
      SELECT id, qty FROM sale s
      WHERE item < 3 AND qty > (SELECT avg(qty) FROM sale t WHERE t.item = s.item + 1) AND id % 9 = 0
      ORDER BY qty DESC, id
      """;

  @Test
  void aReplicaRunsItWholeUntilEveryNodeHasFilledItsCache() throws SQLException {
    TestCluster cluster = TestCluster.shared();
    String database = cluster.newDatabase("cold_query", SCHEMA);
    try (Connection px = cluster.connect(database);
        Connection primary = cluster.connectPrimary(database)) {
      // With one segment a node, dividing it gains the same on every machine.
      Sql.execute(px, Sql.FORCE_PX + "; SET polar_px_dop_per_node = 1");
      List<String> expected = Sql.rows(primary, QUERY);
      assertThat(Sql.plan(px, QUERY)).matches(Sql::isWholeQuery);
      assertThat(Sql.rowsAsPx(px, QUERY)).isEqualTo(expected);

      Await.until("the engine's plan", () -> !Sql.plan(px, QUERY).contains("Replica SQL"));
      assertThat(Sql.rowsAsPx(px, QUERY)).isEqualTo(expected);

      // The workers still hold the old file's columns.
      Sql.execute(primary, "VACUUM FULL sale");
      assertThat(Sql.plan(px, QUERY)).matches(Sql::isWholeQuery);
      assertThat(Sql.rowsAsPx(px, QUERY)).isEqualTo(expected);
    }
  }

  @Test
  void replicasOrderManyCollatedStringsEvenIfTheyAreCached() throws SQLException {
    TestCluster cluster = TestCluster.shared();
    String schema =
        """
        CREATE TABLE word AS SELECT translate(md5(g::text), '0123', 'Aé_B') AS text FROM generate_series(1, 80000) g;
        ANALYZE word;
        """;
    String database = cluster.newDatabase("cold_order", schema);
    try (Connection px = cluster.connect(database);
        Connection primary = cluster.connectPrimary(database)) {
      Sql.execute(px, Sql.FORCE_PX + "; SELECT polar_px_prewarm()");
      for (String sql :
          List.of(
              "SELECT text FROM word ORDER BY text DESC LIMIT 9",
              "SELECT min(text), max(text) FROM word")) {
        assertThat(Sql.plan(px, sql)).contains("Replica SQL");
        assertThat(Sql.rowsAsPx(px, sql)).isEqualTo(Sql.rows(primary, sql));
      }
    }
  }

  @Test
  void aSmallLimitOverWideColdRowsGivesThemAll() throws SQLException {
    TestCluster cluster = TestCluster.shared();
    String database =
        cluster.newDatabase(
            "cold_limit",
            "CREATE TABLE page AS SELECT repeat('x', 1000) AS body FROM generate_series(1, 2000)");
    try (Connection px = cluster.connect(database);
        Connection primary = cluster.connectPrimary(database)) {
      Sql.execute(px, Sql.FORCE_PX);
      String sql = "SELECT body FROM page LIMIT 150";
      assertThat(Sql.rowsAsPx(px, sql)).isEqualTo(Sql.rows(primary, sql));
    }
  }
}
