package px.server.monitor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import px.server.testing.Await;
import px.server.testing.Sql;
import px.server.testing.TestCluster;

class MonitoringTest {
  private static final TestCluster CLUSTER = TestCluster.shared();
  private static final String PAGE = CLUSTER.local().processes().pageUrl();
  private static final String MARKUP = "<img src=x onerror=alert(1)>";
  private static final String SKEWED =
      "/*+ Redistribute(a) Redistribute(b) */ SELECT count(*), '%s'\n".formatted(MARKUP)
          + "FROM big a JOIN big b ON a.mostly_one = b.id WHERE a.id + 0 = a.id";

  private static Connection session;
  private static String id;

  @BeforeAll
  static void runASkewedJoin() throws SQLException {
    CLUSTER.newDatabase(
        "monitoring",
        """
        DROP ROLE IF EXISTS onlooker;
        CREATE ROLE onlooker LOGIN PASSWORD 'onlooker';
        CREATE TABLE big AS
          SELECT id, CASE WHEN id % 50 = 0 THEN id ELSE 1 END AS mostly_one FROM generate_series(1, 100000) id;
        CREATE TABLE cold AS TABLE big;
        CREATE UNLOGGED TABLE private_name (id int);
        ANALYZE;
        """);
    session = CLUSTER.connect("monitoring");
    Sql.execute(session, "CREATE EXTENSION polar_monitor; " + Sql.FORCE_PX);
    Sql.execute(session, "SELECT polar_px_prewarm('big')");
    assertThat(Sql.rowsAsPx(session, SKEWED)).containsExactly("100000|" + MARKUP);
    id = idOf("/*+ Redistribute(a)%");
    Sql.fallbackReason(session, "SELECT * FROM private_name");
  }

  @AfterAll
  static void disconnect() throws SQLException {
    session.close();
  }

  private static String idOf(String pattern) throws SQLException {
    return Sql.value(
        session, "SELECT max(query_id) FROM polar_px_queries WHERE query LIKE '" + pattern + "'");
  }

  private static List<String> rows(String select, String queryId) throws SQLException {
    return Sql.rows(session, select.replace("#", "query_id = " + queryId));
  }

  @Test
  void theViewsFollowAQueryDownToItsOperators() throws SQLException {
    assertThat(
            rows(
                "SELECT state, route, nodes, dop, rows, progress, started_at < now() FROM"
                    + " polar_px_queries WHERE #",
                id))
        .containsExactly("finished|px|node2, node3|3|1|1|t");
    assertThat(
            rows(
                "SELECT stage, parent_stage, site, motion, tasks FROM polar_px_stages WHERE #", id))
        .containsExactly(
            "0||coordinator||1",
            "1|0|workers|Gather|2",
            "2|1|workers|Hash|2",
            "3|1|workers|Hash|2");
    assertThat(
            rows(
                "SELECT node, bool_and(bytes_sent > 0) FROM polar_px_tasks WHERE # AND stage > 0"
                    + " GROUP BY 1 ORDER BY 1",
                id))
        .containsExactly("node2|t", "node3|t");
    assertThat(
            rows(
                "SELECT rows, cache_blocks > 0 FROM polar_px_operators WHERE # AND operator ="
                    + " 'Partial Seq Scan on big a'",
                id))
        .containsExactly("100000|t");
    assertThat(
            rows("SELECT route, reason FROM polar_px_queries WHERE #", idOf("%FROM private_name")))
        .singleElement()
        .asString()
        .startsWith("primary|")
        .contains("unlogged");
    String cached =
        "SELECT node, columns FROM polar_px_cache WHERE relation = 'big'::regclass AND bytes > 0";
    Await.until(
        "the cache's summary",
        () -> Sql.rows(session, cached).equals(List.of("node2|2", "node3|2")));
  }

  @Test
  void findingsNameSkewABadEstimateAndAColdCache() throws SQLException {
    for (String view : List.of("polar_px_stages", "polar_px_operators")) {
      assertThat(String.join("\n", rows("SELECT findings FROM " + view + " WHERE #", id)))
          .containsOnlyOnce("Skew: node")
          .containsOnlyOnce("Bad estimate")
          .doesNotContain("Cold cache", "Spill");
    }
    Sql.rowsAsPx(session, "SELECT sum(id) FROM cold");
    assertThat(
            String.join(
                "\n",
                rows(
                    "SELECT findings FROM polar_px_stages WHERE #",
                    idOf("SELECT sum(id) FROM cold"))))
        .contains("Cold cache");
  }

  @Test
  void aRunningQueryShowsWithItsWorkers() throws SQLException {
    try (Connection reader = CLUSTER.connect("monitoring");
        var statement = reader.createStatement()) {
      reader.setAutoCommit(false);
      statement.setFetchSize(1);
      assertThat(
              statement
                  .executeQuery("/*+ PX(2) */ SELECT * FROM big, generate_series(1, id)")
                  .next())
          .isTrue();
      assertThat(
              rows("SELECT state, progress < 1 FROM polar_px_queries WHERE #", idOf("/*+ PX(2)%")))
          .containsExactly("running|t");
      assertThat(Sql.rows(session, "SELECT name, px_node, workers FROM polar_cluster_info"))
          .containsExactly("node1|f|0", "node2|t|2", "node3|t|2");
    }
    String inUse = "SELECT sum(workers) FROM polar_cluster_info";
    Await.until("the workers to come back", () -> Sql.value(session, inUse).equals("0"));
  }

  @Test
  void aRoleSeesTheTextAndThePlanOfItsOwnQueriesOnly() throws SQLException {
    var onlooker = CLUSTER.px("monitoring").as("onlooker", Optional.of("onlooker"));
    try (Connection other = TestCluster.connect(onlooker, Map.of())) {
      String everything =
          "SELECT count(*) > 0, bool_or(concat(current_setting('px.polar_px_queries'), query,"
              + " reason) ~ 'onerror|private_name'), (SELECT count(*) FROM polar_px_operators) FROM"
              + " polar_px_queries";
      assertThat(Sql.value(other, everything)).isEqualTo("t|f|0");
      Sql.execute(session, "GRANT pg_read_all_stats TO onlooker");
      assertThat(Sql.value(other, everything)).startsWith("t|t|");
    }
  }

  private static HttpResponse<String> get(String path, String token)
      throws IOException, InterruptedException {
    try (var client = HttpClient.newHttpClient()) {
      var request =
          HttpRequest.newBuilder(URI.create(PAGE).resolve(path))
              .header("Authorization", "Bearer " + token);
      return client.send(request.build(), HttpResponse.BodyHandlers.ofString());
    }
  }

  @Test
  void healthAndMetricsAreOpenAndHoldNobodysText() throws IOException, InterruptedException {
    Await.until("health", () -> get("/health", "none").body().equals("ok\nnodes_ready 3\n"));
    assertThat(get("/metrics", "none").body())
        .containsPattern("px_queries_total\\{route=\"px\",state=\"finished\"} [1-9]")
        .containsPattern("px_fallbacks_total\\{reason=\"[^\"]*unlogged")
        .containsPattern("px_motion_bytes_total [1-9]")
        .containsPattern("px_blocks_total\\{source=\"cache\"} [1-9]")
        .contains(
            "px_query_duration_seconds_bucket",
            "px_node_ready{node=\"node3\"} 1",
            "px_wal_following 1")
        .contains("px_node_replay_lag_bytes{", "px_node_connections_idle{", "px_queries_queued 0")
        .doesNotContain("private_name");
  }

  @Test
  void thePagesDataNeedsTheToken() throws IOException, InterruptedException {
    String token = PAGE.substring(PAGE.indexOf('=') + 1);
    assertThat(get("/api/queries/" + id, token).body()).contains("onerror");
    assertThat(get("/api/queries/" + id, token.substring(1)).statusCode()).isEqualTo(401);
    assertThat(get("/api/cluster", "none").statusCode()).isEqualTo(401);
    assertThat(get("/api/queries/0", token).statusCode()).isEqualTo(404);
    assertThat(get("/jvm.options", token).statusCode()).isEqualTo(404);
  }

  @Test
  void chromiumDrawsThePageAndQueryTextStaysText(@TempDir Path profile) {
    assumeTrue(
        TestCluster.run(new ProcessBuilder("sh", "-c", "command -v chromium"), "").status() == 0);
    var words =
        new ArrayList<>(
            List.of("chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run"));
    words.addAll(
        List.of("--disable-background-networking", "--disable-component-update", "--disable-sync"));
    words.addAll(
        List.of(
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            "--user-data-dir=" + profile));
    if (System.getProperty("user.name").equals("root")) {
      words.add("--no-sandbox");
    }
    words.addAll(List.of("--virtual-time-budget=1500", "--dump-dom", PAGE + "&query=" + id));
    assertThat(TestCluster.run(new ProcessBuilder(words), "").output())
        .contains("of 3 nodes ready", "<h2>node2</h2>", "id=\"graph\"", "id=\"timeline\"")
        .contains("Partial Seq Scan on big a", "Skew: node", "&lt;img src=x onerror")
        .doesNotContain("<img");
  }
}
