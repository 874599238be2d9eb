package px.server.storage;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import px.server.testing.Await;
import px.server.testing.Sql;
import px.server.testing.TestCluster;

/** What the caches add for the joins that use them: copies on every node, and indexes. */
class JoinKeysTest {
  private static final String SCHEMA =
      """
      CREATE TABLE lines AS SELECT g / 3 AS ticket, nullif(hashint4(g) % 9000, 7) AS item FROM generate_series(1, 400000) g;
      CREATE TABLE tickets AS SELECT g AS id, g % 100 AS kind FROM generate_series(1, 140000) g;
      CREATE TABLE items AS SELECT g AS id, g % 100 AS kind FROM generate_series(-9000, 9000) g;
      CREATE TABLE moves AS TABLE lines;
      CREATE TABLE prices AS TABLE tickets;
      ANALYZE;
      """;

  private final TestCluster cluster = TestCluster.shared();
  private final String database = cluster.database("join_keys", SCHEMA);

  @Test
  void onlyRowsWithTheJoinsKeysLeaveTheirNode() throws SQLException {
    String lines = "SELECT FROM lines WHERE ticket = t.id AND item > t.kind";
    try (Connection px = prewarmed("lines", "tickets")) {
      for (String filter :
          List.of(
              "kind = 4 AND NOT EXISTS (" + lines + ")",
              "kind = 4 AND EXISTS (" + lines + ")",
              // Only one node has keys, and then neither has.
              "id + kind = 24 AND NOT EXISTS (" + lines + ")",
              "kind = 4 AND id % 2 = 1 AND EXISTS (" + lines + ")")) {
        String sql = "SELECT count(*), sum(id) FROM tickets t WHERE " + filter;
        assertThat(analyzed(px, sql))
            .contains("Sends: rows with the join's keys")
            .doesNotContainPattern("Moved: \\d{6}");
        assertSameAsPrimary(px, sql);
      }
    }
  }

  @Test
  void aQueryDoesNotWaitForTheCopiesThatItsBestPlanNeeds() throws SQLException {
    String sql = "SELECT sum(t.kind), sum(item) FROM lines JOIN prices t ON t.id = ticket";
    try (Connection px = prewarmed("lines", "prices")) {
      assertThat(analyzed(px, sql))
          .doesNotContain("Full Seq Scan")
          .doesNotContainPattern("replicas=[1-9]");
      Await.until("the copies", () -> Sql.plan(px, sql).contains("Full Seq Scan"));
      assertSameAsPrimary(px, sql);
    }
  }

  @Test
  void selectiveJoinsIndexTheirKeysAndStayRightThroughChanges() throws SQLException {
    List<String> queries =
        List.of(
            "SELECT count(*), sum(ticket) FROM moves JOIN items i ON i.id = item WHERE i.kind = 7",
            "SELECT count(*), sum(item) FROM moves JOIN tickets t ON t.id = ticket WHERE t.kind ="
                + " 7");
    String bytes = "SELECT sum(bytes) FROM polar_px_cache WHERE relation = 'moves'::regclass";
    try (Connection px = prewarmed("moves", "items", "tickets")) {
      Sql.execute(px, "CREATE EXTENSION polar_monitor");
      for (String sql : queries) {
        long before = Long.parseLong(Sql.value(px, bytes));
        assertSameAsPrimary(px, sql);
        Await.until(
            "the index for " + sql, () -> Long.parseLong(Sql.value(px, bytes)) > before + 100_000);
        assertSameAsPrimary(px, sql);
      }
      Sql.execute(px, "UPDATE moves SET item = 107, ticket = 107 WHERE ticket % 5000 = 7");
      for (String sql : queries) {
        assertSameAsPrimary(px, sql);
      }
    }
  }

  private static String analyzed(Connection px, String sql) throws SQLException {
    return String.join("\n", Sql.rows(px, "EXPLAIN ANALYZE " + sql));
  }

  private Connection prewarmed(String... tables) throws SQLException {
    Connection px = cluster.connect(database);
    Sql.execute(px, Sql.FORCE_PX);
    for (String table : tables) {
      Sql.execute(px, "SELECT polar_px_prewarm('%s')".formatted(table));
    }
    return px;
  }

  private void assertSameAsPrimary(Connection px, String sql) throws SQLException {
    try (Connection primary = cluster.connectPrimary(database)) {
      assertThat(Sql.rowsAsPx(px, sql)).isEqualTo(Sql.rows(primary, sql));
    }
  }
}
