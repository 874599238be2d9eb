package px.server.differential;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import px.server.binding.QueryGenerator;
import px.server.testing.TestCluster;

/** A query that a replica runs whole, as px has written it, gives the primary's answer. */
class WholeQueryTest {
  private static final int RANDOM_QUERIES = Integer.getInteger("px.random.count", 100);

  @Test
  void theDifferentialFiles() throws IOException, SQLException {
    List<Path> files;
    try (Stream<Path> all = Files.walk(DifferentialTest.FOLDER)) {
      files = all.filter(file -> file.toString().endsWith(".sql")).sorted().toList();
    }
    int whole = 0;
    for (Path file : files) {
      try (Differential differential = on(TestCluster.shared().database("whole", ""))) {
        differential.change(DifferentialTest.EMPTY_THE_DATABASE);
        SqlFile.check(differential, file.getFileName().toString(), Files.readString(file));
        differential.assertNoDifferences();
        whole += differential.wholeQueries();
      }
    }
    assertThat(whole).isGreaterThan(250);
  }

  @Test
  void randomQueries() throws SQLException {
    try (Differential differential =
        on(TestCluster.shared().newDatabase("whole_random", QueryGenerator.SCHEMA))) {
      for (long seed = 1; seed <= RANDOM_QUERIES; seed++) {
        differential.check("seed " + seed, Query.of(QueryGenerator.query(seed)));
      }
      differential.assertNoDifferences();
      assertThat(differential.wholeQueries()).isGreaterThan(RANDOM_QUERIES * 3 / 4);
    }
  }

  @Test
  void aLongResultKeepsItsOrder() throws SQLException {
    String schema =
        "CREATE TABLE line AS SELECT g AS id FROM generate_series(1, 100000) g; ANALYZE line";
    try (Differential differential = on(TestCluster.shared().newDatabase("whole_long", schema))) {
      differential.check("long", Query.of("SELECT id FROM line ORDER BY id DESC"));
      differential.assertNoDifferences();
      assertThat(differential.wholeQueries()).isEqualTo(1);
    }
  }

  private static Differential on(String database) throws SQLException {
    var differential = new Differential(TestCluster.shared(), database, List.of(Setup.DEFAULT));
    differential.preferWholeQueries();
    return differential;
  }
}
