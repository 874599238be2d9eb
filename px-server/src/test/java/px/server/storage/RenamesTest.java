package px.server.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import px.catalog.Unsupported;
import px.optimizer.sql.ExprSql;
import px.plan.Plan;
import px.server.testing.Sql;
import px.server.testing.TestCluster;

/** No lock keeps the name of a type or a collation, which generated SQL uses, with its object. */
class RenamesTest {
  private static final String DATABASE = "renames";
  private static final String OBJECTS =
      """
      DROP TYPE IF EXISTS size, other; DROP COLLATION IF EXISTS mine, other;
      CREATE TYPE size AS ENUM ('9', '10'); CREATE TYPE other AS ENUM ('10', '9');
      CREATE COLLATION mine (provider = icu, locale = 'en');
      CREATE COLLATION other (provider = icu, locale = 'en-u-kn')\
      """;
  private static final String CASES =
      """
      n < '5' COLLATE mine | ALTER COLLATION mine RENAME TO x; ALTER COLLATION other RENAME TO mine; ALTER COLLATION x RENAME TO other
      ARRAY[n::size] < ARRAY['10'::size] | ALTER TYPE size RENAME TO x; ALTER TYPE other RENAME TO size; ALTER TYPE x RENAME TO other
      ARRAY[n::size] < ARRAY['10'::size] | ALTER TYPE size RENAME VALUE '9' TO 'x'; ALTER TYPE size RENAME VALUE '10' TO '9'; ALTER TYPE size RENAME VALUE 'x' TO '10'
      """;

  private static LoneNode node;

  @BeforeAll
  static void start() throws SQLException {
    TestCluster.shared()
        .newDatabase(
            DATABASE,
            "CREATE TABLE t AS SELECT (9 + g % 2)::text AS n FROM generate_series(1, 900) g");
    node = new LoneNode(DATABASE, 1 << 20);
  }

  @AfterAll
  static void stop() throws SQLException {
    node.close();
  }

  @BeforeEach
  void defineTheObjects() throws SQLException {
    change(OBJECTS);
  }

  @ParameterizedTest
  @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = CASES)
  void aCachedExpressionIsNotUsedUnderAnotherMeaning(String condition, String swap)
      throws SQLException {
    String sql = "SELECT count(*) FROM t WHERE " + condition;
    try (Connection px = TestCluster.shared().connect(DATABASE)) {
      Sql.execute(px, Sql.FORCE_PX + "; SELECT polar_px_prewarm()");
      assertThat(Sql.rowsAsPx(px, sql)).containsExactly("450");
      assertThat(Sql.rows(px, "EXPLAIN ANALYZE " + sql).toString()).contains("replicas=0");
      change(swap);
      assertThat(Sql.rowsAsPx(px, sql)).containsExactly("0").isEqualTo(node.expected(sql));
    }
  }

  @ParameterizedTest
  @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = CASES)
  void aQueryWhoseNamesChangeUnderItIsGivenUp(String condition, String swap) throws SQLException {
    String sql = "SELECT %s FROM t".formatted(condition);
    Function<Plan, Plan> lowered = RenamesTest::leftToPostgres;
    node.check(sql, lowered);
    try (LoneNode.Started query = node.start(sql, lowered)) {
      change(swap);
      assertThatThrownBy(query::finish)
          .isInstanceOf(Unsupported.class)
          .hasMessageContaining("renamed");
    }
  }

  private static Plan leftToPostgres(Plan plan) {
    var project = (Plan.Project) plan;
    Plan.Assignment only = project.assignments().getFirst();
    return new Plan.Project(
        project.input(),
        List.of(new Plan.Assignment(only.column(), ExprSql.lower(only.value(), _ -> false))));
  }

  private static void change(String sql) throws SQLException {
    node.execute(sql);
    TestCluster.shared().awaitReplay();
  }
}
