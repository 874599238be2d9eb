package px.server.differential;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import px.server.testing.Await;
import px.server.testing.Sql;
import px.server.testing.TestCluster;
import px.server.testing.Unchecked;

/** With a megabyte for each query, operators write to disk and still give PostgreSQL's rows. */
class SpillTest {
  private static final String SCHEMA =
      """
      CREATE TABLE a AS
      SELECT g AS id, nullif(g % 30011, 7) AS k, g % 997 AS p, round(g / 7.0, g % 4) AS n,
             CASE WHEN g % 13 > 0 THEN md5((g % 45000)::text) END COLLATE "C" AS t,
             initcap(md5(g::text)) AS word
      FROM generate_series(1, 60000) AS g;
      CREATE TABLE b AS
      SELECT g AS id, nullif(g % 40009 + 9000, 9500)::bigint AS k,
             CASE WHEN g % 5 = 0 THEN round(g / 3.0, 22) ELSE g END AS n,
             CASE WHEN g % 17 > 0 THEN md5((g + 20000)::text) END COLLATE "C" AS t
      FROM generate_series(1, 50000) AS g;
      CREATE TABLE skewed WITH (autovacuum_enabled = off) AS
      SELECT g AS id, CASE WHEN g % 10 > 1 THEN 1 WHEN g % 10 = 1 THEN g END AS k,
             md5(g::text) COLLATE "C" AS t
      FROM generate_series(1, 60000) AS g;
      CREATE TABLE few WITH (autovacuum_enabled = off) AS
      SELECT g * 601 AS id, nullif(g % 3 * 10 + 1, 21) AS k, md5(g::text) COLLATE "C" AS t
      FROM generate_series(1, 120) AS g;
      ANALYZE;
      UPDATE pg_class SET reltuples = 100 WHERE relname = 'skewed';
      UPDATE pg_class SET reltuples = 100000 WHERE relname = 'few';
      """;

  @TempDir private static Path folder;
  private static TestCluster cluster;
  private static Differential differential;
  private static Connection px;

  @BeforeAll
  static void start() throws SQLException {
    var settings =
        Map.of(
            "polar_px_query_memory",
            "1MB",
            "polar_px_scan_unit_size",
            "64",
            "worker.temp_directory",
            spillFolder().toString());
    cluster = TestCluster.own(2, settings);
    String database = cluster.newDatabase("spill", SCHEMA);
    cluster.runScript(cluster.px(database), "CREATE EXTENSION polar_monitor");
    differential = new Differential(cluster, database, List.of(Setup.DEFAULT));
    px = cluster.connect(database);
    Sql.execute(px, Sql.FORCE_PX + "; " + Setup.DEFAULT.settings());
  }

  @AfterAll
  static void stop() throws SQLException {
    try (TestCluster _ = cluster) {
      differential.close();
      px.close();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT count(*), sum(a.n + b.n), max(a.t), min(b.t) FROM a JOIN b USING (k)",
        "SELECT count(*), sum(a.n), sum(b.n) FROM a LEFT JOIN b ON a.t = b.t AND a.p < b.id",
        "SELECT count(*), sum(a.n), sum(b.n) FROM a RIGHT JOIN b ON a.t = b.t AND a.p < b.id",
        "SELECT count(*), count(a.t), count(b.t), sum(b.n) FROM a FULL JOIN b USING (k)",
        "SELECT sum(n) FROM a WHERE EXISTS (SELECT FROM b WHERE b.t = a.t AND b.n > a.n)",
        "SELECT sum(n) FROM b WHERE NOT EXISTS (SELECT FROM a WHERE b.t = a.t AND b.n > a.n)",
        "SELECT t IN (SELECT t FROM b), count(*) FROM a GROUP BY 1",
        "SELECT t NOT IN (SELECT t FROM b WHERE t > '1'), count(*) FROM a GROUP BY 1"
      })
  void joins(String sql) throws SQLException {
    assertSpillsAndAgrees(sql);
  }

  /** The statistics lie, so that the large side is the one that is built. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT count(*), max(s.t), sum(f.id) FROM few f JOIN skewed s ON %s",
        "SELECT count(*), count(s.t), sum(f.id) FROM few f LEFT JOIN skewed s ON %s",
        "SELECT count(*), max(s.t), sum(f.id) FROM few f RIGHT JOIN skewed s ON %s",
        "SELECT id FROM few f WHERE EXISTS (SELECT FROM skewed s WHERE %s)",
        "SELECT id FROM few f WHERE NOT EXISTS (SELECT FROM skewed s WHERE %s)",
        "SELECT id, EXISTS (SELECT FROM skewed s WHERE %s) FROM few f",
        "SELECT count(*), max(t) FROM skewed s WHERE EXISTS (SELECT FROM few f WHERE %s)",
        "SELECT count(*), max(t) FROM skewed s WHERE NOT EXISTS (SELECT FROM few f WHERE %s)"
      })
  void joinsThatKeysCannotDivide(String sql) throws SQLException {
    String near = "s.id BETWEEN f.id AND f.id + 9 AND s.t > f.t";
    assertSpillsAndAgrees(sql.formatted("s.k = f.k AND " + near));
    assertSpillsAndAgrees(sql.formatted(near));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT t, count(*), sum(n), avg(k), max(id) FROM a GROUP BY t",
        "SELECT count(*), max(s), min(m) FROM (SELECT sum(n) s, min(t) m FROM b GROUP BY id) AS g",
        "SELECT count(DISTINCT t) FROM a",
        "SELECT p, count(DISTINCT t), sum(DISTINCT k), sum(n) FROM a GROUP BY p",
        "SELECT p, string_agg(t, ',' ORDER BY id) FROM a GROUP BY p",
        "SELECT count(*), max(t) FROM (SELECT t FROM a EXCEPT SELECT t FROM b) AS s"
      })
  void aggregates(String sql) throws SQLException {
    assertSpillsAndAgrees(sql);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT t, n, id FROM b ORDER BY t DESC, n, id",
        "SELECT word, id FROM a ORDER BY p < 0, word DESC",
        "SELECT id FROM a ORDER BY p % 2, nullif(left(word, 2), 'ab') NULLS FIRST, id",
        "SELECT k, t, id FROM a ORDER BY k NULLS FIRST, id LIMIT 50 OFFSET 40000"
      })
  void sorts(String sql) throws SQLException {
    assertSpillsAndAgrees(sql);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT id, rank() OVER w, lag(t) OVER w, sum(n) OVER w FROM a"
            + " WINDOW w AS (PARTITION BY p ORDER BY t, id)",
        "SELECT DISTINCT ON (k) k, t, n FROM a ORDER BY k, id DESC"
      })
  void windows(String sql) throws SQLException {
    assertSpillsAndAgrees(sql);
  }

  /** Peers and partitions both span many slabs, and both begin in the middle of one. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT id, rank() OVER w, dense_rank() OVER w, percent_rank() OVER w, cume_dist() OVER w,"
            + " sum(n) OVER w, count(t) OVER w, min(t) OVER w, last_value(p / 300) OVER w FROM a"
            + " WHERE id <= 30000 WINDOW w AS (ORDER BY p / 300)",
        "SELECT id, row_number() OVER w, ntile(7) OVER w, lag(t) OVER w, lead(n, id % 40, 0) OVER"
            + " w, first_value(t) OVER w, avg(id) OVER (w ROWS UNBOUNDED PRECEDING), max(t) OVER (w"
            + " ROWS BETWEEN 30 PRECEDING AND 2 FOLLOWING EXCLUDE CURRENT ROW) FROM a WHERE id <="
            + " 30000 WINDOW w AS (PARTITION BY greatest(p, 700) ORDER BY t, id)",
        "SELECT id, sum(n) OVER (), count(*) FILTER (WHERE p < 9) OVER () FROM a",
        "SELECT id, rank() OVER (ORDER BY word) FROM a WHERE id <= 20000"
      })
  void hugeWindowPartitions(String sql) throws SQLException {
    assertSpillsAndAgrees(sql);
  }

  /** Some have small groups too, whose rows are ready long before the large one fails. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT id, sum(id) OVER (PARTITION BY k ORDER BY id RANGE 3 PRECEDING) FROM skewed",
        "SELECT k, md5(string_agg(t, '' ORDER BY id)) FROM skewed GROUP BY k",
        "SELECT length(string_agg(t, repeat('-', 99999))) FROM few",
        "SELECT sum(length(replace(lpad(a.t || b.t, 9000), ' ', '0123456789'))) FROM a JOIN b USING"
            + " (id) WHERE id <= 500"
      })
  void whatCannotFitIsAnsweredByThePrimary(String sql) throws SQLException {
    differential.check("too large", Query.of(sql).withRoute(Query.Route.PRIMARY));
    differential.assertNoDifferences();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "WITH s AS MATERIALIZED (SELECT t, word, n FROM a)"
            + " SELECT max(t), sum(n) FROM s UNION ALL SELECT min(t), count(word) FROM s"
      })
  void sharedRows(String sql) throws SQLException {
    assertSpillsAndAgrees(sql);
  }

  /** A spill file has no name, so only its process shows whether it still takes up the disk. */
  @Test
  @EnabledOnOs(OS.LINUX)
  void aCanceledQueryLeavesNoFileOpen() throws Exception {
    String endless = "SELECT count(*) FROM a, b, skewed s WHERE a.word || b.t < s.t || a.t";
    try (Statement statement = px.createStatement()) {
      var query = CompletableFuture.runAsync(() -> Unchecked.run(() -> statement.execute(endless)));
      Await.until("the query to spill", () -> openSpillFiles() > 0);
      statement.cancel();
      assertThatThrownBy(query::join).hasMessageContaining("canceling statement");
    }
    Await.until("the files to be closed", () -> openSpillFiles() == 0);
  }

  private static long openSpillFiles() {
    return IntStream.of(2, 3)
        .mapToObj(node ->
            Unchecked.get(() -> cluster.local().processes().worker(node).process().orElseThrow()))
        .map(worker -> new ProcessBuilder("ls", "-l", "/proc/" + worker.pid() + "/fd"))
        .flatMap(list -> TestCluster.run(list, "").output().lines())
        .filter(line -> line.contains(".spill"))
        .count();
  }

  @Test
  void aQueryThatCannotWriteItsSpillFailsAlone() throws Exception {
    Files.deleteIfExists(spillFolder());
    Files.createFile(spillFolder());
    try {
      Sql.execute(px, "SELECT polar_px_prewarm('a')");
      assertThatThrownBy(() -> Sql.rows(px, "SELECT count(DISTINCT t) FROM a"))
          .hasMessageContaining("could not write to temporary file");
      assertThat(Sql.rowsAsPx(px, "SELECT count(*) FROM a")).containsExactly("60000");
    } finally {
      Files.delete(spillFolder());
    }
  }

  private static Path spillFolder() {
    return folder.resolve("spill");
  }

  private static void assertSpillsAndAgrees(String sql) throws SQLException {
    differential.check("spilling", Query.of(sql).withRoute(Query.Route.ENGINE));
    differential.assertNoDifferences();
    String spilled =
        """
        SELECT sum(spilled_bytes) > 0 FROM polar_px_stages WHERE query_id =
          (SELECT max(query_id) FROM polar_px_queries WHERE pid <> pg_backend_pid())
        """;
    assertThat(Sql.value(px, spilled)).as(sql).isEqualTo("t");
  }
}
