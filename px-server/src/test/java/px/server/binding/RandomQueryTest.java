package px.server.binding;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;

import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import px.server.differential.Differential;
import px.server.differential.Query;
import px.server.differential.Setup;
import px.server.testing.TestCluster;

/**
 * Compares PX with the primary on random queries. {@code -Dpx.random.count} sets how many, and
 * {@code -Dpx.random.seed} the first one's seed; a failure names the seed that repeats it.
 */
class RandomQueryTest {
  private static final int COUNT = Integer.getInteger("px.random.count", 100);
  private static final long FIRST_SEED = Long.getLong("px.random.seed", 1);

  private int asPx;
  private int inEngine;

  @Test
  void pxAnswersRandomQueriesAsThePrimaryDoes() {
    String database = TestCluster.shared().newDatabase("random_queries", QueryGenerator.SCHEMA);
    assertAll(Setup.matrix().stream().map(setup -> () -> compare(database, setup)));
    assertThat(inEngine)
        .as("queries that ran in the engine")
        .isGreaterThanOrEqualTo(COUNT * 9 / 10);
  }

  @AfterEach
  void report() {
    System.out.printf("%d random queries: %d ran as PX, %d in the engine%n", COUNT, asPx, inEngine);
  }

  /** Each query runs under the one set-up that its seed chooses. */
  private void compare(String database, Setup setup) throws SQLException {
    List<Setup> setups = Setup.matrix();
    try (var differential = new Differential(TestCluster.shared(), database, List.of(setup))) {
      for (long seed = FIRST_SEED; seed < FIRST_SEED + COUNT; seed++) {
        if (setups.get(Math.floorMod(seed, setups.size())).equals(setup)) {
          Query query = Query.of(QueryGenerator.query(seed)).withRoute(Query.Route.ANY);
          Differential.Outcome outcome = differential.check("seed " + seed + ", " + setup, query);
          asPx += outcome.ranAsPx() ? 1 : 0;
          inEngine += outcome.inEngine() ? 1 : 0;
        }
      }
      differential.assertNoDifferences();
    }
  }
}
