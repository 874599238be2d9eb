package px.server.differential;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import px.server.testing.TestCluster;

/** The harness must notice each kind of difference, or every test built on it is blind. */
class AnswerTest {
  private static Optional<String> difference(Query query, String other) throws SQLException {
    try (Connection primary = TestCluster.servers().connectPrimary("postgres")) {
      return Answer.of(primary, query.sql()).differenceOf(Answer.of(primary, other), query);
    }
  }

  @Test
  void orderCountsOnlyUnderAnOutermostOrderBy() throws SQLException {
    String reversed = "VALUES (2), (1)";
    assertThat(difference(Query.of("VALUES (1), (2)"), reversed)).isEmpty();
    assertThat(difference(Query.of("(VALUES (1), (2) ORDER BY 1) -- order by"), reversed))
        .isEmpty();
    assertThat(difference(Query.of("VALUES (1), (2) ORDER BY 1"), reversed)).isPresent();
  }

  @Test
  void duplicatesDigitsNullsAndErrorsCount() throws SQLException {
    assertThat(difference(Query.of("VALUES (1), (1), (2)"), "VALUES (1), (2), (2)")).isPresent();
    assertThat(difference(Query.of("VALUES (1)"), "VALUES (1), (1)")).isPresent();
    assertThat(difference(Query.of("VALUES (1.0)"), "VALUES (1.00)")).isPresent();
    assertThat(difference(Query.of("VALUES ('null')"), "VALUES (NULL)")).isPresent();
    assertThat(difference(Query.of("VALUES (0::float8)"), "VALUES ('-0'::float8)")).isPresent();
    assertThat(difference(Query.of("VALUES (1 / 0)"), "VALUES (2147483647 + 1)")).isPresent();
    assertThat(difference(Query.of("VALUES (1 / 0)"), "VALUES (2 / 0)")).isEmpty();
  }

  @Test
  void onlyFloatsGetTheTolerance() throws SQLException {
    Query floats = Query.of("VALUES (0.3::float8)").withTolerance(1e-9);
    assertThat(difference(floats, "VALUES (0.1::float8 + 0.2)")).isEmpty();
    assertThat(difference(floats, "VALUES (0.31::float8)")).isPresent();
    assertThat(difference(Query.of("VALUES (0.3)").withTolerance(0.5), "VALUES (0.31)"))
        .isPresent();
  }
}
