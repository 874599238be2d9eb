package px.server.planning;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import px.server.differential.Differential;
import px.server.differential.Query;
import px.server.differential.Query.Route;
import px.server.testing.TestCluster;
import px.server.testing.Tpch;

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

  @Test
  void shopRunsAsPx() throws IOException, SQLException {
    check("shop", (_, query) -> query);
  }

  @Test
  void edgesGiveTheSameRowsOrErrors() throws IOException, SQLException {
    check(
        "edges",
        (name, query) ->
            query
                .withError(EDGE_ERRORS.getOrDefault(name, Query.NO_ERROR))
                .withRoute(EDGES_ON_PRIMARY.contains(name) ? Route.PRIMARY : Route.PX));
  }

  private static void check(String workload, BiFunction<String, Query, Query> expectation)
      throws IOException, SQLException {
    Path folder = TestCluster.ROOT.resolve("sql/workloads").resolve(workload).resolve("queries");
    try (var differential = Differential.on(TestCluster.shared().workload(workload));
        Stream<Path> files = Files.list(folder)) {
      for (Path file : files.sorted().toList()) {
        String name = file.getFileName().toString();
        differential.check(name, expectation.apply(name, Query.of(Files.readString(file))));
      }
      differential.assertNoDifferences();
    }
  }
}
