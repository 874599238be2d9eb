package px.server.binding;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import px.catalog.Catalog;
import px.catalog.Unsupported;
import px.catalog.connect.ConnectionPools;
import px.optimizer.bind.BoundQuery;
import px.optimizer.sql.PlanSql;
import px.server.testing.Queries;
import px.server.testing.Sql;
import px.server.testing.TestCluster;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class BinderTest {
  private static final Map<Integer, String> ROLES =
      Map.of(BoundQuery.Access.CURRENT_USER, "user", 6171, "pg_database_owner");

  private static final String SCHEMA =
      """
      CREATE TABLE t (id int PRIMARY KEY, "a""b" text, day date, secret int, name regclass);
      INSERT INTO t SELECT g, 'it''s \\' || g % 3, date '2024-01-01' + g, g % 4 FROM generate_series(1, 20) g;
      CREATE VIEW owned AS SELECT id, day FROM t WHERE secret > 0;
      ALTER VIEW owned OWNER TO pg_database_owner;
      GRANT SELECT ON t TO pg_database_owner;
      CREATE VIEW invoked WITH (security_invoker) AS SELECT id FROM t;
      CREATE VIEW nested AS SELECT id FROM invoked;
      ALTER VIEW nested OWNER TO pg_database_owner;
      CREATE VIEW barred WITH (security_barrier) AS SELECT id FROM t;
      CREATE UNLOGGED TABLE unlogged (id int);
      CREATE TABLE guarded (id int);
      ALTER TABLE guarded ENABLE ROW LEVEL SECURITY;
      CREATE VIEW over_guarded AS TABLE guarded;
      CREATE FUNCTION mine(int) RETURNS int LANGUAGE sql IMMUTABLE RETURN 1;
      CREATE TYPE mood AS ENUM ('ok');
      CREATE FUNCTION mood_of(int) RETURNS mood LANGUAGE sql IMMUTABLE RETURN 'ok'::mood;
      CREATE CAST (int AS mood) WITH FUNCTION mood_of;
      CREATE DOMAIN checked AS int CHECK (mine(VALUE) = 1);
      """;

  private final String database = TestCluster.servers().newDatabase("binder", SCHEMA);
  private final ConnectionPools pools =
      new ConnectionPools(TestCluster.servers().primary(database), 2);
  private final Catalog catalog = Catalog.of(pools, database);
  private final List<String> evaluations = new ArrayList<>();
  private Connection client;

  @BeforeAll
  void connect() throws SQLException {
    client = TestCluster.servers().connectPrimary(database);
  }

  @AfterAll
  void close() throws SQLException {
    client.close();
    pools.close();
  }

  private BoundQuery bind(String sql) {
    evaluations.clear();
    return Queries.bind(sql, catalog, this::evaluate);
  }

  private List<@Nullable String> evaluate(String select) {
    evaluations.add(select);
    return Queries.evaluate(client, select);
  }

  private List<String> accesses(String sql) {
    return bind(sql).accesses().stream()
        .map(access ->
            "%s %s as %s"
                .formatted(
                    catalog.relation(access.relation()).name(),
                    access.columns(),
                    ROLES.get(access.role())))
        .toList();
  }

  @Test
  void plainLiteralsNeedNoRoundTrip() {
    bind(
        "SELECT id * 1.5, 'a' FROM t WHERE day > '2024-01-03' AND id IN (1, 2) AND id < 2.5"
            + " LIMIT 3");
    assertThat(evaluations).isEmpty();
  }

  @Test
  void allOtherConstantsShareOneRoundTrip() {
    bind(
        """
        SELECT now(), sum(id) OVER (ORDER BY id ROWS 1 + 1 PRECEDING) FROM t
        WHERE day < current_date - interval '1 day' AND id = ANY (ARRAY[1, 2 + 3])
          AND id IN (SELECT id FROM owned WHERE day IN ('Jan 3, 2024', 'today')) LIMIT 2 * 2\
        """);
    assertThat(evaluations).hasSize(1);
  }

  @Test
  void aViewReadsAsItsOwnerUnlessItIsAnInvokersView() {
    assertThat(accesses("SELECT day FROM owned"))
        .containsExactly("t [1, 3, 4] as pg_database_owner", "owned [2] as user");
    assertThat(accesses("SELECT count(*) FROM nested"))
        .containsExactly("t [1] as user", "invoked [1] as pg_database_owner", "nested [] as user");
  }

  @Test
  void everyColumnNamedAnywhereIsAnAccess() {
    assertThat(
            accesses(
                "SELECT FROM t a JOIN t b USING (day) WHERE false AND EXISTS (SELECT a.secret)"))
        .containsExactly("t [3, 4] as user", "t [3] as user");
  }

  @Test
  void operatorsNeedExecuteOnTheirFunctions() {
    assertThat(bind("SELECT max(id + 1) FROM t WHERE id = 1").functions())
        .map(oid -> catalog.function(oid).name())
        .containsExactlyInAnyOrder("max", "int4pl", "int4eq");
  }

  @Test
  void refusalsSayWhy() {
    """
    SELECT random() FROM t                     | function random() is volatile
    SELECT mine(id) FROM t                     | public.mine() is not built into
    SELECT id::mood FROM t                     | public.mood_of() is not built into
    SELECT ARRAY[id]::text::int[]::mood[] FROM t | public.mood_of() is not built into
    SELECT ARRAY[id]::checked[] FROM t         | user-defined type checked
    SELECT to_json('ok'::mood) FROM t          | user-defined type
    SELECT current_setting("a""b") FROM t      | depends on the session
    SELECT txid_current() FROM t               | inspects the server
    SELECT name FROM t                         | type regclass
    SELECT * FROM barred                       | security-barrier
    SELECT * FROM over_guarded                 | row security
    SELECT * FROM unlogged                     | unlogged
    SELECT relname FROM pg_class               | system catalog
    SELECT FROM (SELECT FROM t FOR UPDATE) s   | locks rows
    """
        .lines()
        .map(line -> line.split("\\| ", -1))
        .forEach(parts ->
            assertThatThrownBy(() -> bind(parts[0]), parts[0])
                .isInstanceOf(Unsupported.class)
                .hasMessageContaining(parts[1]));
  }

  @Test
  void syntaxThatDoublesAtEachLevelIsRefused() {
    String sql = "SELECT " + "nullif(".repeat(60) + "id" + ", 1)".repeat(60) + " FROM t";
    assertThatThrownBy(() -> bind(sql)).hasMessageContaining("too large");
  }

  @Test
  void aPlanWrittenBackAsSqlGivesTheSameRows() throws SQLException {
    for (String sql :
        List.of(
            "SELECT \"a\"\"b\" || '''); --\\', id, id FROM t ORDER BY 1 DESC, 2 LIMIT 5 OFFSET 1",
            "SELECT a.id, a.day, count(b.id) FROM t a LEFT JOIN owned b ON b.id = a.secret GROUP BY"
                + " 1 ORDER BY 1",
            "SELECT secret FROM t UNION VALUES (7.5), (NULL) EXCEPT SELECT 1 ORDER BY 1",
            """
            SELECT sum(DISTINCT secret) FILTER (WHERE id > 2), bool_or(id IN (1, 2)),
              string_agg("a""b", ',' ORDER BY id DESC), percentile_cont(0.5) WITHIN GROUP (ORDER BY id)
            FROM t\
            """)) {
      String written = PlanSql.whole(bind(sql).plan(), _ -> true, catalog).fragments().getFirst();
      assertThat(Sql.rows(client, written)).as(written).isEqualTo(Sql.rows(client, sql));
    }
  }
}
