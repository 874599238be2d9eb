package px.server.planning;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import px.server.testing.Sql;
import px.server.testing.TestCluster;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** EXPLAIN through px, and what EXPLAIN ANALYZE shows of real runs. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ExplainTest {
  private static final int ROWS = 40_000;
  private static final String SCHEMA =
      """
      CREATE TABLE t1 (a int, b int);
      CREATE TABLE numbers AS SELECT i AS id, i %% 10 AS digit FROM generate_series(1, %d) i;
      CREATE TABLE one AS SELECT 1 AS id;
      ANALYZE numbers, one;
      """
          .formatted(ROWS);

  private Connection px;

  @BeforeAll
  void connect() throws SQLException {
    TestCluster cluster = TestCluster.shared();
    px = cluster.connect(cluster.newDatabase("explain", SCHEMA));
    Sql.execute(px, Sql.FORCE_PX + "; SELECT polar_px_prewarm()");
  }

  @AfterAll
  void disconnect() throws SQLException {
    px.close();
  }

  @Test
  void printsCostsAsPostgresDoes() throws SQLException {
    String costs = "  \\(cost=\\d+\\.\\d\\d\\.\\.\\d+\\.\\d\\d rows=\\d+ width=8\\)";
    assertThat(Sql.rows(px, "EXPLAIN SELECT * FROM t1"))
        .satisfiesExactly(
            line ->
                assertThat(line).matches("PX Coordinator 6:1  \\(slice1; segments: 6\\)" + costs),
            line -> assertThat(line).matches("  ->  Partial Seq Scan on t1" + costs),
            line -> assertThat(line).isEqualTo("Optimizer: PolarDB PX Optimizer"));
  }

  @Test
  void analyzeCountsRowsWorkersAndBlocks() throws SQLException {
    List<String> lines =
        Sql.rows(px, "EXPLAIN (ANALYZE, COSTS OFF, TIMING OFF) SELECT count(*) FROM numbers");
    assertThat(lines.getFirst()).isEqualTo("Finalize Aggregate (actual rows=1 loops=1)");
    assertThat(lines.get(1)).matches("  Memory: \\d+kB  Spilled: 0kB");
    assertThat(String.join("\n", lines))
        .contains(
            "Workers: planned=6 launched=6",
            "Nodes: node2, node3",
            "Partial Seq Scan on numbers (actual rows=6667 loops=6)")
        .containsPattern("Rows: min=\\d+ avg=6667 max=\\d+")
        .containsPattern("Blocks: cache=[1-9]\\d* replicas=\\d+ primary=0")
        .containsPattern(
            "Planning Time: .* ms\n"
                + "Queuing Time: .* ms\n"
                + "Replay Wait Time: .* ms\n"
                + "Execution Time: .* ms");
  }

  @Test
  void jsonHasWhatPlanViewersRead() throws SQLException {
    JsonNode document = analyze("SELECT digit, count(*) FROM numbers GROUP BY digit");
    assertThat(document.propertyNames()).contains("Plan", "Planning Time", "Execution Time");
    JsonNode top = document.get("Plan");
    assertThat(top.propertyNames())
        .contains(
            "Startup Cost", "Total Cost", "Plan Rows", "Plan Width", "Actual Total Time", "Plans");
    assertThat(top.get("Partial Mode").asString()).isEqualTo("Finalize");
    assertThat(top.get("Actual Rows").asDouble()).isEqualTo(10);
    assertThat(find(top, "Seq Scan").get("Relation Name").asString()).isEqualTo("numbers");
  }

  /** All rows have one key, so one node receives every row that the two have read. */
  @Test
  void hashMotionCarriesRowsBetweenWorkers() throws SQLException {
    JsonNode motion =
        find(
            analyze(
                    "/*+ Redistribute(n) */ SELECT count(*) FROM numbers n LEFT JOIN one ON one.id"
                        + " = least(n.id, 1)")
                .get("Plan"),
            "PX Hash",
            "numbers");
    assertThat(rowsByNode(motion.get("Plans").get(0))).hasSize(2).allMatch(rows -> rows > 0);
    assertThat(rowsByNode(motion)).containsExactlyInAnyOrder(0L, (long) ROWS);
    assertThat(motion.get("Bytes Moved").asLong()).isPositive();
  }

  @Test
  void broadcastCarriesARowToBothWorkers() throws SQLException {
    JsonNode motion =
        find(
            analyze("/*+ Broadcast(one) */ SELECT digit FROM numbers JOIN one USING (id)")
                .get("Plan"),
            "PX Broadcast");
    assertThat(rowsByNode(motion.get("Plans").get(0))).containsExactlyInAnyOrder(0L, 1L);
    assertThat(rowsByNode(motion)).containsExactly(1L, 1L);
  }

  private JsonNode analyze(String sql) throws SQLException {
    return JsonMapper.shared()
        .readTree(Sql.value(px, "EXPLAIN (ANALYZE, VERBOSE, FORMAT JSON) " + sql))
        .get(0);
  }

  private static JsonNode find(JsonNode plan, String nodeType) {
    return find(plan, nodeType, "");
  }

  private static JsonNode find(JsonNode plan, String nodeType, String containing) {
    if (plan.get("Node Type").asString().equals(nodeType) && plan.toString().contains(containing)) {
      return plan;
    }
    return plan.path("Plans")
        .valueStream()
        .map(child -> find(child, nodeType, containing))
        .filter(found -> !found.isMissingNode())
        .findFirst()
        .orElse(plan.path("none"));
  }

  private static List<Long> rowsByNode(JsonNode operator) {
    return List.of("node2", "node3").stream()
        .map(node ->
            operator
                .get("Workers")
                .valueStream()
                .filter(worker -> worker.get("Node").asString().equals(node))
                .mapToLong(worker -> worker.get("Actual Rows").asLong())
                .sum())
        .toList();
  }
}
