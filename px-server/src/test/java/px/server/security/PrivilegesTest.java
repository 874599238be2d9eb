package px.server.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import px.server.config.ServerUrl;
import px.server.session.Turn;
import px.server.testing.Sql;
import px.server.testing.TestCluster;

/** The workers can read everything and the cache holds everything; a client gains nothing by it. */
class PrivilegesTest {
  private static final TestCluster CLUSTER = TestCluster.shared();
  private static final String DATABASE = "privileges";

  private static Connection admin;
  private static Connection throughPx;
  private static Connection direct;

  @BeforeAll
  static void fillTheCache() throws SQLException {
    CLUSTER.newDatabase(
        DATABASE,
        """
        DROP ROLE IF EXISTS reader, keeper;
        CREATE ROLE keeper;
        CREATE ROLE reader LOGIN NOINHERIT PASSWORD 'reader' IN ROLE keeper;
        CREATE TABLE open AS SELECT id, id % 3 AS tenant, 'hidden ' || id AS hidden FROM generate_series(1, 3000) id;
        CREATE TABLE closed AS TABLE open;
        CREATE TABLE partly AS TABLE open;
        CREATE TABLE changing AS TABLE open;
        CREATE TABLE tenants AS TABLE open;
        CREATE TABLE parted (LIKE open) PARTITION BY LIST (tenant);
        CREATE TABLE part PARTITION OF parted DEFAULT;
        INSERT INTO parted TABLE open;
        CREATE SCHEMA private;
        CREATE TABLE private.granted AS TABLE open;
        ALTER TABLE tenants ENABLE ROW LEVEL SECURITY;
        CREATE POLICY own ON tenants USING (tenant = 1);
        CREATE VIEW lent AS SELECT id FROM closed;
        CREATE VIEW not_lent WITH (security_invoker) AS SELECT id FROM closed;
        CREATE VIEW unowned AS SELECT id, hidden FROM partly;
        CREATE VIEW over_tenants AS TABLE tenants;
        CREATE VIEW barrier WITH (security_barrier) AS SELECT * FROM closed WHERE tenant = 1;
        CREATE VIEW ungranted AS TABLE open;
        ALTER VIEW lent OWNER TO keeper;
        ALTER VIEW unowned OWNER TO keeper;
        ALTER VIEW over_tenants OWNER TO keeper;
        GRANT SELECT ON closed, tenants TO keeper;
        GRANT SELECT ON open, changing, tenants, parted, private.granted, lent, not_lent, unowned, over_tenants, barrier TO reader;
        GRANT SELECT (id) ON partly TO reader, keeper;
        GRANT CREATE ON SCHEMA public TO reader;
        REVOKE EXECUTE ON FUNCTION md5(text), abs(int) FROM PUBLIC;
        ANALYZE;
        """);
    admin = CLUSTER.connect(DATABASE);
    Sql.execute(admin, "SELECT polar_px_prewarm()");
    throughPx = asReader(CLUSTER.px(DATABASE));
    direct = asReader(CLUSTER.primary(DATABASE));
    Sql.execute(throughPx, Sql.FORCE_PX);
  }

  private static Connection asReader(ServerUrl url) throws SQLException {
    return TestCluster.connect(url.as("reader", Optional.of("reader")), Map.of());
  }

  @AfterAll
  static void disconnect() throws SQLException {
    for (Connection connection : List.of(admin, throughPx, direct)) {
      connection.close();
    }
  }

  private static String outcome(Connection connection, String sql) {
    try {
      return Sql.rows(connection, sql).toString();
    } catch (SQLException e) {
      return e.getSQLState() + " " + e.getMessage();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"open", "partly", "lent", "parted"})
  void whatARoleMayReadRunsAsPx(String table) throws SQLException {
    assertThat(Sql.rowsAsPx(throughPx, "SELECT count(*), sum(id) FROM " + table))
        .containsExactly("3000|4501500");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT count(*) FROM closed",
        "SELECT max(hidden) FROM partly",
        "SELECT count(*) FROM partly WHERE hidden LIKE '%7'",
        "SELECT max(p::text) FROM partly p",
        "SELECT count(*) FROM open JOIN partly USING (hidden)",
        "SELECT count(*) FROM part",
        "SELECT count(*) FROM private.granted",
        "SELECT count(*) FROM not_lent",
        "SELECT count(*) FROM ungranted",
        "SELECT max(hidden) FROM unowned",
        "SELECT max(md5(hidden)) FROM open",
        "SELECT max(abs(id)) FROM open",
        "EXPLAIN SELECT count(*) FROM closed"
      })
  void whatItMayNotGetsPostgresError(String sql) {
    outcome(admin, "/*+ PX() */ " + sql); // Whatever px remembers of this must not help the reader.
    assertThat(outcome(throughPx, sql)).startsWith("42501").isEqualTo(outcome(direct, sql));
  }

  @ParameterizedTest
  @ValueSource(strings = {"tenants", "over_tenants", "barrier"})
  void rowSecurityAndBarriersStayOnThePrimary(String table) throws SQLException {
    String sql = "SELECT count(*) FROM " + table;
    assertThat(Sql.fallbackReason(throughPx, sql)).contains("security");
    assertThat(Sql.value(throughPx, sql)).isEqualTo("1000");
  }

  /**
   * PostgreSQL's planner drops these subqueries before it checks their privileges; px's may not.
   */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT count(*) FROM open WHERE true OR EXISTS (SELECT FROM closed WHERE closed.id ="
            + " open.id)",
        "SELECT max(CASE WHEN 1 = 1 THEN 'x' ELSE (SELECT max(hidden) FROM closed) END) FROM open",
        "SELECT count(*) FROM open LEFT JOIN (SELECT DISTINCT id FROM closed) c USING (id)",
        "WITH unused AS (SELECT hidden::int FROM closed) SELECT count(*) FROM open"
      })
  void aForbiddenTableThatPostgresNeverReadsIsNotReadByPx(String sql) throws SQLException {
    assertThat(outcome(throughPx, sql)).isEqualTo(outcome(direct, sql));
    assertThat(outcome(throughPx, "EXPLAIN " + sql)).doesNotContain("Scan on closed");
  }

  @Test
  void prewarmNeedsThePrivilegeToo() {
    assertThat(outcome(throughPx, "SELECT polar_px_prewarm('closed')")).startsWith("42501");
  }

  @Test
  void everyExecutionIsCheckedAfresh() throws SQLException {
    String sql = "SELECT count(*) FROM changing";
    try (PreparedStatement prepared = throughPx.prepareStatement(sql)) {
      for (int i = 0; i < 7; i++) {
        assertThat(Sql.lines(prepared.executeQuery())).containsExactly("3000");
        assertThat(Sql.infos(prepared)).isEmpty();
      }
      try (Connection around = CLUSTER.connectPrimary(DATABASE)) {
        Sql.execute(around, "REVOKE SELECT ON changing FROM reader");
        assertThatThrownBy(prepared::executeQuery).hasMessageContaining("permission denied");
        Sql.execute(
            around,
            "GRANT SELECT ON changing TO reader; ALTER TABLE changing ENABLE ROW LEVEL SECURITY");
        assertThat(Sql.lines(prepared.executeQuery())).containsExactly("0");
      }
    }
  }

  @Test
  void theCurrentRoleCounts() throws SQLException {
    String sql = "SELECT count(*) FROM closed";
    Sql.execute(throughPx, "SET ROLE keeper");
    assertThat(Sql.rowsAsPx(throughPx, sql)).containsExactly("3000");
    Sql.execute(throughPx, "RESET ROLE");
    assertThat(outcome(throughPx, sql)).startsWith("42501");
    Sql.execute(admin, "SET SESSION AUTHORIZATION reader");
    assertThat(outcome(admin, "/*+ PX() */ " + sql)).startsWith("42501");
    Sql.execute(admin, "RESET SESSION AUTHORIZATION");
  }

  @Test
  void aClientsOwnDefinitionsDoNotAnswerPxsQuestions() throws SQLException {
    try (Connection session = asReader(CLUSTER.px(DATABASE))) {
      Sql.execute(session, Sql.FORCE_PX);
      Sql.rowsAsPx(session, "SELECT count(*) FROM open");
      assertThat(Sql.rows(session, "SELECT name FROM pg_prepared_statements WHERE name <> ''"))
          .isEmpty();
      Sql.execute(
          session,
          """
          CREATE FUNCTION yes(oid, oid) RETURNS bool LANGUAGE sql RETURN true;
          CREATE FUNCTION yes(int, int) RETURNS bool LANGUAGE sql RETURN true;
          CREATE OPERATOR public.= (leftarg = oid, rightarg = oid, function = yes);
          CREATE OPERATOR public.< (leftarg = int, rightarg = int, function = yes);
          CREATE FUNCTION public.has_table_privilege(oid, text) RETURNS bool LANGUAGE sql RETURN true;
          CREATE FUNCTION public.current_setting(text, bool) RETURNS text LANGUAGE sql RETURN 'on';
          SET search_path = public, pg_catalog
          """);
      assertThat(Sql.rowsAsPx(session, "SELECT count(*) FROM open")).containsExactly("3000");
      assertThat(outcome(session, "SELECT count(*) FROM closed")).startsWith("42501");
      assertThat(Sql.value(session, "SELECT count(*) FROM open WHERE id < 0")).isEqualTo("3000");

      String forge = "PREPARE \"" + Turn.HELPER + "\" AS SELECT true";
      Sql.execute(session, forge);
      assertThat(Sql.rowsAsPx(session, "SELECT count(*) FROM open")).containsExactly("3000");
      Sql.execute(session, forge);
      assertThat(outcome(session, "SELECT count(*) FROM closed")).startsWith("42501");
    }
  }
}
