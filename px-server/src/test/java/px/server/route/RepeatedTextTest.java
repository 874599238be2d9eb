package px.server.route;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import px.server.testing.Sql;
import px.server.testing.TestCluster;

/** One text, run again and again while all that it depends on changes. */
class RepeatedTextTest {
  private static final String SCHEMA =
      """
      CREATE TABLE t AS SELECT g AS n, timestamptz '2024-01-01 0:00+0' + g * interval '1 hour' AS at FROM generate_series(1, 100) g;
      CREATE VIEW v AS SELECT n, at FROM t;
      CREATE SCHEMA other;
      CREATE TABLE other.v AS SELECT -n AS n, at FROM t;
      CREATE ROLE repeated_text_reader;
      """;
  private static final String QUERY =
      "SELECT sum(n), count(DISTINCT at::date) FROM v WHERE at < '2024-01-03' AND n %"
          + " current_setting('app.step')::int = 0";

  @Test
  void eachRunSeesTheCatalogTheSessionAndTheRowsAsTheyAreNow() throws SQLException {
    TestCluster cluster = TestCluster.shared();
    try (Connection px = cluster.connect(cluster.newDatabase("repeated_text", SCHEMA))) {
      Sql.execute(px, Sql.FORCE_PX + "; SET TimeZone = 'UTC'; SET app.step = 1");
      Set<List<String>> answers = new HashSet<>();
      for (String change :
          List.of(
              "SELECT",
              "SET app.step = 2",
              "SET TimeZone = 'Asia/Tokyo'",
              "INSERT INTO t SELECT n, at FROM t, generate_series(1, 50)",
              "CREATE OR REPLACE VIEW v AS SELECT 2 * n AS n, at FROM t",
              "SET search_path = other",
              "TRUNCATE v")) {
        Sql.execute(px, change);
        List<String> expected = Sql.rows(px, "/*+ NoPX() */ " + QUERY);
        assertThat(Sql.rowsAsPx(px, QUERY)).as(change).isEqualTo(expected);
        assertThat(Sql.rowsAsPx(px, QUERY)).as(change).isEqualTo(expected);
        assertThat(answers.add(expected)).as("%s changes the answer", change).isTrue();
      }
      Sql.execute(px, "RESET search_path");
      Sql.rowsAsPx(px, QUERY);
      Sql.execute(px, "SET ROLE repeated_text_reader");
      assertThatThrownBy(() -> Sql.rows(px, QUERY)).hasMessageContaining("permission denied");
      Sql.execute(px, "RESET ROLE; ALTER TABLE t SET (px_workers = -1)");
      assertThat(Sql.fallbackReason(px, QUERY)).contains("px_workers");
    }
  }
}
