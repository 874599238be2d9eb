package px.server.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.SQLException;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import px.catalog.SqlError;
import px.executor.run.Replica;
import px.executor.vector.Constants;
import px.executor.vector.Vector;
import px.executor.vector.VectorBuilder;
import px.plan.Collation;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.Type;
import px.server.testing.TestCluster;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@SuppressWarnings("NullAway.Init") // JUnit sets the node up.
class ReplicaValuesTest {
  private static final String SCHEMA =
      """
      CREATE TYPE mood AS ENUM ('sad', 'ok', 'glad');
      CREATE FUNCTION forge(text) RETURNS mood LANGUAGE sql RETURN 'ok'::mood;
      CREATE CAST (text AS mood) WITH FUNCTION forge(text);
      CREATE TABLE t AS SELECT g AS id, g % 4 AS grp, round(g / 3.0, g % 3) AS amount,
        (ARRAY['b', 'A', 'é', 'NULL', '', 'x"\\'');--', '{,} ?%s', NULL])[g % 8 + 1] AS word,
        (enum_range(NULL::mood))[g % 3 + 1] AS mood, jsonb_build_object('k', g % 5, 'l', 'm') AS doc,
        (ARRAY[g, NULL, 3])[1 : g % 4] AS numbers, g * interval '-1 mon 1 h' AS span
      FROM generate_series(1, 60) g;
      """;

  private static final Type WORDS =
      Type.TEXT.withCollation(new Collation(100, "pg_catalog.\"default\"", true, false, false));

  private LoneNode node;

  @BeforeAll
  void start() throws SQLException {
    node = new LoneNode(TestCluster.servers().database("replica_values", SCHEMA), 1 << 20);
  }

  @AfterAll
  void stop() throws SQLException {
    node.close();
  }

  @Test
  void expressionsGetTheirInputsIntact() throws SQLException {
    node.check(
        "SELECT id, quote_nullable(word), to_json(amount), doc ->> 'k', to_jsonb(span) FROM t");
    node.check(
        "SELECT id, ARRAY[mood], ARRAY[mood] @> ARRAY['ok'::mood], jsonb_build_array(word, numbers)"
            + " FROM t");
  }

  @Test
  void rareAggregatesKeepOrderFilterAndEmptyGroups() throws SQLException {
    node.check(
        """
        SELECT grp, jsonb_agg(word ORDER BY word DESC, id), array_agg(DISTINCT mood), bit_xor(id) FILTER (WHERE grp > 1),
          rank('b'::text) WITHIN GROUP (ORDER BY word), regr_count(id, grp)
        FROM t GROUP BY grp
        """);
    node.check("SELECT jsonb_agg(word), regr_count(id, grp) FROM t WHERE id < 0");
  }

  @Test
  void setReturningFunctionsPairWithTheirRows() throws SQLException {
    node.check("SELECT id, n, o FROM t LEFT JOIN unnest(numbers) WITH ORDINALITY u(n, o) ON true");
    node.check("SELECT id, key, value FROM t, jsonb_each_text(doc)");
    node.check("SELECT id, value FROM t, jsonb_array_elements(to_jsonb(numbers))");
  }

  @Test
  void sortsFollowTheCollation() throws SQLException {
    node.check("SELECT id, rank() OVER (ORDER BY word), rank() OVER (ORDER BY doc DESC) FROM t");
  }

  @Test
  void knownOrdersNeedNoServer() {
    try (LoneNode.Started first = node.start("SELECT 1", Function.identity())) {
      long[] ranks = first.tables.replica().ranks(WORDS, words("pear", "Zoo", "apple", "pear"), 4);
      assertThat(ranks).containsExactly(2, 3, 1, 2);
    }
    LoneNode.Started ended = node.start("SELECT 1", Function.identity());
    ended.close();
    Replica cutOff = ended.tables.replica();
    assertThat(cutOff.ranks(WORDS, words("Zoo", "apple"), 2)).containsExactly(3, 1);
    assertThatThrownBy(() -> cutOff.ranks(WORDS, words("Zoo", "new"), 2))
        .hasMessageContaining("ended");
  }

  @Test
  void theServersErrorTextIsNotRelayed() {
    var cast = new Expr.Sql(List.of("", "::int4"), List.of(Exprs.nullOf(WORDS)), Type.INT4);
    try (LoneNode.Started query = node.start("SELECT 1", Function.identity())) {
      Replica replica = query.tables.replica();
      assertThatThrownBy(() -> replica.evaluate(cast, List.of(words("secret")), 1))
          .isInstanceOfSatisfying(SqlError.class, e -> assertThat(e.sqlState()).isEqualTo("22P02"))
          .hasMessageNotContaining("secret");
      assertThat(replica.evaluate(cast, List.of(words("7", "8", "7")), 3).words())
          .startsWith(7, 8, 7);
    }
  }

  private static Vector words(String... values) {
    var builder = new VectorBuilder(WORDS.kind());
    for (String value : values) {
      Constants.append(WORDS, value, builder);
    }
    return builder.build();
  }
}
