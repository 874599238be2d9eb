package px.server.planning;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import px.server.differential.Differential;
import px.server.differential.Query;
import px.server.differential.Query.Route;
import px.server.differential.Setup;
import px.server.testing.Await;
import px.server.testing.Sql;
import px.server.testing.TestCluster;
import px.server.testing.Tpch;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** TPC-H and the workloads in sql/workloads give PostgreSQL's answers, by the expected route. */
class ConformanceTest {
  private static final Map<String, String> EDGE_ERRORS =
      Map.of("e26.sql", "42501", "e27.sql", "22003", "e28.sql", "22012");

  /** An unlogged table, row security and a missing privilege. */
  private static final List<String> EDGES_ON_PRIMARY = List.of("e24.sql", "e25.sql", "e26.sql");

  @Test
  void tpchRunsInTheEngine() throws SQLException {
    try (var differential = Differential.on(Tpch.database(TestCluster.shared()))) {
      for (int number = 1; number <= 22; number++) {
        differential.check("Q" + number, Query.of(Tpch.query(number)).withRoute(Route.ENGINE));
      }
      differential.assertNoDifferences();
    }
  }

  /** Its tables are large, so each query gets only one set-up, unless a matrix is asked for. */
  @Test
  void shopRunsAsPx() throws IOException, SQLException {
    TestCluster cluster = TestCluster.shared();
    List<Path> files = queries("shop");
    List<Setup> setups = Setup.matrix();
    int step = System.getProperty("px.matrix") == null ? setups.size() : 1;
    for (int turn = 0; turn < setups.size(); turn++) {
      try (var differential =
          new Differential(cluster, cluster.workload("shop"), List.of(setups.get(turn)))) {
        for (int i = turn % step; i < files.size(); i += step) {
          differential.check(
              files.get(i).getFileName().toString(), Query.of(Files.readString(files.get(i))));
        }
        differential.assertNoDifferences();
      }
    }
  }

  /** PostgreSQL may compute an expression that the engine lacks, or scan for one, and no more. */
  @Test
  void warmShopQueriesJoinAggregateAndSortInTheEngine() throws IOException, SQLException {
    TestCluster cluster = TestCluster.shared();
    try (Connection px = cluster.connect(cluster.workload("shop"))) {
      Sql.execute(px, Sql.FORCE_PX + "; SELECT polar_px_prewarm()");
      for (Path file : queries("shop")) {
        String sql = Files.readString(file);
        if (leavesMoreThanScans(px, sql)) {
          // Only a query's own run brings its computed columns into the cache.
          Await.until(
              file + " to run in the engine",
              () -> {
                Sql.rowsAsPx(px, sql);
                return !leavesMoreThanScans(px, sql);
              });
        }
      }
    }
  }

  /** A piece of the plan that PostgreSQL runs shows its text. */
  private static boolean leavesMoreThanScans(Connection px, String sql) throws SQLException {
    String json = Sql.value(px, "EXPLAIN (VERBOSE, FORMAT JSON) " + sql);
    assertThat(json).as(sql).contains("PX Coordinator");
    return operators(JsonMapper.shared().readTree(json).at("/0/Plan"))
        .anyMatch(node -> node.has("Replica SQL") && !node.has("Scan Mode"));
  }

  private static Stream<JsonNode> operators(JsonNode node) {
    return Stream.concat(
        Stream.of(node), node.path("Plans").valueStream().flatMap(ConformanceTest::operators));
  }

  @Test
  void edgesGiveTheSameRowsOrErrors() throws IOException, SQLException {
    try (var differential = Differential.on(TestCluster.shared().workload("edges"))) {
      for (Path file : queries("edges")) {
        String name = file.getFileName().toString();
        differential.check(
            name,
            Query.of(Files.readString(file))
                .withError(EDGE_ERRORS.getOrDefault(name, Query.NO_ERROR))
                .withRoute(EDGES_ON_PRIMARY.contains(name) ? Route.PRIMARY : Route.PX));
      }
      differential.assertNoDifferences();
    }
  }

  private static List<Path> queries(String workload) throws IOException {
    Path folder = TestCluster.ROOT.resolve("sql/workloads").resolve(workload).resolve("queries");
    try (Stream<Path> files = Files.list(folder)) {
      return files.sorted().toList();
    }
  }
}
