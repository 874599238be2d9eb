package px.server.planning;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import px.optimizer.OptimizedPlan;
import px.optimizer.explain.Explain;
import px.optimizer.explain.ExplainOptions;
import px.plan.Plan;
import px.server.testing.TestCluster;

/** Queries of a size at which any exponential step would never end. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class LargeQueryTest {
  private Planner planner;

  @BeforeAll
  void connect() throws SQLException {
    TestCluster cluster = TestCluster.servers();
    String database =
        cluster.database(
            "large_queries",
            "CREATE TABLE t (id int PRIMARY KEY, a int); INSERT INTO t SELECT i, i FROM"
                + " generate_series(1, 999) i; ANALYZE;");
    planner = new Planner(cluster.primary(database), database);
  }

  @AfterAll
  void disconnect() throws SQLException {
    planner.close();
  }

  @Test
  void joinsSeventyTablesByKeys() {
    List<Plan> nodes =
        plan(
            "SELECT DISTINCT "
                + repeat(70, i -> "t" + i + ".id", ", ")
                + " FROM t t0 "
                + repeat(70, i -> "JOIN t t%d ON t%d.a = t%d.id".formatted(i, i - 1, i), " "));
    assertThat(nodes)
        .filteredOn(node -> node instanceof Plan.Join join && !join.keys().isEmpty())
        .hasSize(70);
  }

  @Test
  void joinsAStarOfFortyTablesByKeys() {
    List<Plan> nodes =
        plan(
            "SELECT count(*) FROM "
                + repeat(40, i -> "t t" + i, ", ")
                + ", t f WHERE "
                + repeat(40, i -> "t%d.id = f.a + %d".formatted(i, i), " AND "));
    assertThat(nodes)
        .filteredOn(node -> node instanceof Plan.Join join && !join.keys().isEmpty())
        .hasSize(40);
  }

  @Test
  void keepsAChainOfDoublingExpressionsSmall() {
    String chain =
        repeat(
            50,
            i ->
                "c%d AS (SELECT CASE WHEN a > 0 THEN a / a + a END AS a FROM c%d)"
                    .formatted(i, i - 1),
            ", ");
    assertThat(
            plan(
                "WITH c0 AS (SELECT a FROM t), "
                    + chain
                    + " SELECT a, count(*) FROM c50 JOIN t USING (a) WHERE a > 1 GROUP BY a"))
        .hasSizeLessThan(200);
  }

  @Test
  void sharesAChainOfCtesThatEachReadTheLastTwice() {
    String chain =
        repeat(
            40,
            i ->
                "c%d AS (SELECT a FROM c%d WHERE a > %d UNION SELECT x.a FROM c%d x JOIN t ON t.id = x.a)"
                    .formatted(i, i - 1, i, i - 1),
            ", ");
    assertThat(plan("WITH c0 AS (SELECT a FROM t), " + chain + " SELECT * FROM c40"))
        .filteredOn(Plan.SharedScan.class::isInstance)
        .hasSize(80);
  }

  @Test
  void unitesTwoHundredBranches() {
    String union =
        repeat(200, i -> "SELECT %d AS n, id FROM t WHERE a = %d".formatted(i, i), " UNION ALL ");
    assertThat(plan("SELECT count(*) FROM (" + union + ") x WHERE n > 50"))
        .filteredOn(Plan.Scan.class::isInstance)
        .hasSize(150);
  }

  @Test
  void decorrelatesTwentyLevels() {
    String nested =
        repeat(
            20,
            i -> "EXISTS (SELECT FROM t t%d WHERE t%d.id = t%d.a AND ".formatted(i, i, i - 1),
            "");
    assertThat(plan("SELECT id FROM t t0 WHERE " + nested + "true" + ")".repeat(20)))
        .filteredOn(Plan.Join.class::isInstance)
        .hasSize(20);
  }

  private List<Plan> plan(String sql) {
    OptimizedPlan plan = planner.plan(sql, Planner.Setting.DEFAULT);
    assertThat(Explain.rows(plan, new ExplainOptions(true, true, true, false, false), 0, null))
        .isNotEmpty();
    return plan.sliced().query().nodes();
  }

  private static String repeat(int count, IntFunction<String> piece, String separator) {
    return IntStream.rangeClosed(1, count).mapToObj(piece).collect(joining(separator));
  }
}
