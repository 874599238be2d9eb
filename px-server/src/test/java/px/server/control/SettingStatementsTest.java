package px.server.control;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import px.server.config.ServerUrl;
import px.server.testing.Await;
import px.server.testing.Sql;
import px.server.testing.TestCluster;

class SettingStatementsTest {
  private static final TestCluster CLUSTER = TestCluster.shared();
  private static final ServerUrl ADMIN = CLUSTER.px("settings");
  private static final ServerUrl PLAIN = ADMIN.as("settings", Optional.of("settings"));

  @BeforeAll
  static void createRoleAndTable() {
    CLUSTER.newDatabase(
        "settings",
        """
        DROP ROLE IF EXISTS settings;
        CREATE ROLE settings LOGIN PASSWORD 'settings';
        CREATE TABLE t AS SELECT generate_series(1, 5000) AS id;
        GRANT SELECT ON t TO PUBLIC;
        """);
  }

  private static String psql(ServerUrl url, String script) {
    return CLUSTER.psql(url, script, "-Aqt").strip();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          SET polar_enable_px = 2                          | 22023 | parameter "polar_enable_px" requires a Boolean value
          SET polar_enable_px = on, off                    | 22023 | SET polar_enable_px takes only one argument
          SET polar_px_dop_per_node = 0                    | 22023 | 0 is outside the valid range for parameter "polar_px_dop_per_node" (1 .. 128)
          SET polar_px_workers_policy = fast               | 22023 | Available values: local, multi_nodes, auto.
          SET polar_px_nodes = node2, node9                | 22023 | Available nodes: node1, node2, node3.
          SELECT set_config('polar_px_use_cache', 'x', true) | 22023 | requires a Boolean value
          SELECT set_config('polar_px_dop_per_node', (100 * 2)::text, false) | 22023 | 200 is outside the valid range
          ALTER ROLE settings SET polar_px_max_replay_wait = '1 sec' | 22023 | Valid units for this parameter are
          SET polar_enable_xp = on                         | 42704 | unrecognized configuration parameter "polar_enable_xp"
          SHOW polar_enable_xp                             | 42704 | unrecognized configuration parameter "polar_enable_xp"
          SET polar_px_scan_unit_size = 4                  | 55P02 | parameter "polar_px_scan_unit_size" cannot be changed now
          SET polar_px_cache_size = '1GB'                  | 55P02 | Set it in each worker's configuration file.
          ALTER SYSTEM SET polar_enable_px = on            | 42501 | permission denied to set parameter "polar_enable_px"
          SET polar_px_max_workers_number = 31             | 42501 | Only a superuser may raise it above 30.
          SET polar_px_max_workers_number = 0              | 42501 | Only a superuser may raise it above 30.
          ALTER ROLE settings SET polar_px_max_workers_number = 99 | 42501 | permission denied to set parameter
          """)
  void aMistakeGetsPostgresKindOfErrorAndChangesNothing(String sql, String state, String text)
      throws SQLException {
    try (Connection session = TestCluster.connect(PLAIN, Map.of())) {
      List<String> before = Sql.rows(session, "SHOW ALL");
      assertThatThrownBy(() -> Sql.execute(session, sql))
          .hasMessageContaining(text)
          .hasFieldOrPropertyWithValue("SQLState", state);
      assertThat(Sql.rows(session, "SHOW ALL")).isEqualTo(before);
    }
  }

  @Test
  void valuesAreShownInTheirProperSpelling() {
    String script =
        """
        SET "POLAR_ENABLE_PX" TO 'Y'; SET polar_px_wait_lock_timeout = 120000; SET polar_px_nodes = node3, node2;
        SHOW Polar_Enable_Px;
        SELECT current_setting('polar_px_wait_lock_timeout'), current_setting('polar_px_nodes', true);
        SELECT * FROM current_setting('polar_px_scan_unit_size');
        SELECT set_config('polar_px_use_cache', '0', false);
        SELECT name, setting, unit FROM pg_settings WHERE name LIKE 'polar_px_wait%';
        """;
    assertThat(CLUSTER.psql(ADMIN, script, "-Aq", "-Pfooter=off").lines())
        .containsExactly(
            "polar_enable_px", "on",
            "current_setting|current_setting", "2min|node3, node2",
            "current_setting", "8",
            "set_config", "off",
            "name|setting|unit", "polar_px_wait_lock_timeout|120000|ms");
    assertThat(psql(ADMIN, "\\dconfig polar_px_wait*"))
        .isEqualTo("polar_px_wait_lock_timeout|30min");
    assertThat(psql(ADMIN, "SHOW polar_px_cache_size")).matches("[1-9][0-9]*[kMG]B");
    assertThat(psql(ADMIN, "SHOW ALL")).contains("\npolar_px_dop_per_node|3|Sets", "\nwork_mem|");
  }

  @Test
  void namesAndValuesMayBeParameters() throws SQLException {
    try (Connection session = CLUSTER.connect("settings");
        PreparedStatement set = session.prepareStatement("SELECT set_config(?, ?, false)");
        PreparedStatement get = session.prepareStatement("SELECT current_setting(?)")) {
      for (int round = 0; round < 4; round++) {
        assertThat(call(set, "polar_enable_px", "1")).isEqualTo("on");
        assertThat(call(set, "my.own", "1")).isEqualTo("1");
        assertThat(call(get, "POLAR_enable_px")).isEqualTo("on");
        assertThat(call(get, "my.own")).isEqualTo("1");
        assertThatThrownBy(() -> call(set, "polar_enable_px", "x")).hasMessageContaining("Boolean");
      }
      assertThat(Sql.rowsAsPx(session, "SELECT count(*) FROM t")).containsExactly("5000");
    }
  }

  private static String call(PreparedStatement statement, String... values) throws SQLException {
    for (int i = 0; i < values.length; i++) {
      statement.setString(i + 1, values[i]);
    }
    return Sql.lines(statement.executeQuery()).getFirst();
  }

  @Test
  void hintsWorkInPreparedStatements() throws SQLException {
    String prepared = "PREPARE p(int) AS /*+ PX(50) */ SELECT * FROM t WHERE id > $1; EXECUTE p(1)";
    assertThat(psql(PLAIN, prepared)).contains("over px max workers");
    try (Connection session = CLUSTER.connect("settings");
        var plan = session.prepareStatement("EXPLAIN /*+ PX(4) */ TABLE t LIMIT ?::int")) {
      for (int round = 0; round < 7; round++) {
        plan.setInt(1, 9);
        assertThat(Sql.lines(plan.executeQuery()))
            .anyMatch(line -> line.contains("Coordinator 8:1"));
      }
    }
  }

  @Test
  void setAndShowLeaveTheIsolationLevelOpen() {
    String script =
        """
        BEGIN;
        SET LOCAL polar_px_max_workers_number = 5;
        SHOW polar_px_max_workers_number;
        SHOW polar_px_use_cache;
        SET TRANSACTION ISOLATION LEVEL SERIALIZABLE;
        COMMIT;
        """;
    assertThat(psql(PLAIN, script)).isEqualTo("5\non");
  }

  @Test
  void aBadStartupOptionRefusesTheLogin() {
    assertThatThrownBy(() -> TestCluster.connect(PLAIN, Map.of("options", "--polar-enable-px=2")))
        .hasMessageContaining("requires a Boolean value");
  }

  @Test
  void anOrdinaryRoleCannotGetPastTheAdministratorsCeiling() {
    String query = "/*+ PX(40) */ SELECT count(*) FROM t;";
    String refused = "ERROR:  over px max workers, already 0 workers, max 30 workers";
    assertThat(psql(PLAIN, "SET px.polar_px_max_workers_number = 99;" + query)).isEqualTo(refused);
    assertThat(psql(PLAIN, query.replace("*/", "Set(polar_px_max_workers_number 0) */")))
        .isEqualTo(refused);
    assertThat(psql(ADMIN, "SET polar_px_max_workers_number = 40;" + query)).isEqualTo("5000");
    psql(ADMIN, "ALTER ROLE settings SET polar_px_max_workers_number = 40");
    try {
      assertThat(psql(PLAIN, query)).isEqualTo("5000");
    } finally {
      psql(ADMIN, "ALTER ROLE settings RESET ALL");
      psql(PLAIN, "SET polar_px_max_workers_number = 50");
    }
  }

  @Test
  void anOrdinaryRoleKeepsItsOwnDefaultsInPostgres() {
    assertThat(psql(PLAIN, "ALTER ROLE settings SET polar_px_dop_per_node = '0x5'")).isEmpty();
    var dump = CLUSTER.client(CLUSTER.primary("postgres"), "pg_dumpall", "--roles-only");
    assertThat(TestCluster.run(dump, "").output())
        .contains("ALTER ROLE settings SET \"px.polar_px_dop_per_node\" TO '5'");
    assertThat(psql(PLAIN, "SHOW polar_px_dop_per_node")).isEqualTo("5");
    assertThat(psql(PLAIN, "ALTER ROLE settings RESET polar_px_dop_per_node")).isEmpty();
  }

  @Test
  void alterSystemChangesTheGranuleAndObeysTransactionRules() {
    assertThat(psql(ADMIN, "BEGIN; ALTER SYSTEM SET polar_enable_px = on;"))
        .isEqualTo("ERROR:  ALTER SYSTEM cannot run inside a transaction block");
    String query = "/*+ PX() */ SELECT count(*), sum(id) FROM t";
    assertThat(psql(ADMIN, "SELECT polar_px_prewarm('t') \\gset\n" + query))
        .isEqualTo("5000|12502500");
    for (List<String> step : List.of(List.of("3", "3"), List.of("DEFAULT", "8"))) {
      psql(
          ADMIN,
          "ALTER SYSTEM SET polar_px_scan_unit_size = %s; SELECT pg_reload_conf()"
              .formatted(step.getFirst()));
      Await.until(
          "the reload", () -> psql(ADMIN, "SHOW polar_px_scan_unit_size").equals(step.getLast()));
      assertThat(psql(ADMIN, query)).isEqualTo("5000|12502500");
    }
  }
}
