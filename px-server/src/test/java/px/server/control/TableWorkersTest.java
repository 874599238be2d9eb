package px.server.control;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import px.server.testing.Sql;
import px.server.testing.TestCluster;

class TableWorkersTest {
  private static final TestCluster CLUSTER = TestCluster.shared();
  private static final String DATABASE = CLUSTER.newDatabase("table_workers", "");

  private Connection session;

  @BeforeEach
  void connect() throws SQLException {
    session = CLUSTER.connect(DATABASE);
    run("DROP SCHEMA public CASCADE; CREATE SCHEMA public; GRANT ALL ON SCHEMA public TO PUBLIC");
    run(Sql.FORCE_PX);
  }

  @AfterEach
  void disconnect() throws SQLException {
    session.close();
  }

  private void run(String sql) throws SQLException {
    Sql.execute(session, sql);
  }

  private boolean runsAsPx(String from) throws SQLException {
    return Sql.isPxPlan(Sql.plan(session, "SELECT count(*) FROM " + from));
  }

  @Test
  void minusOneForbidsAndCheckWorkersNeedsAPositiveValue() throws SQLException {
    run("CREATE TABLE no (id int) WITH (px_workers = -1); CREATE TABLE plain (id int)");
    run("CREATE TABLE yes WITH (fillfactor = 70, px_workers = '4') AS SELECT 1 AS id");
    assertThat(runsAsPx("plain, yes")).isTrue();
    assertThat(Sql.fallbackReason(session, "SELECT * FROM yes, no")).contains("no", "px_workers");
    run("SET polar_px_enable_check_workers = on");
    assertThat(Sql.rowsAsPx(session, "SELECT * FROM yes")).containsExactly("1");
    assertThat(runsAsPx("plain, yes")).isFalse();
    assertThat(Sql.value(session, "SELECT reloptions FROM pg_class WHERE relname = 'yes'"))
        .isEqualTo("{fillfactor=70}");
  }

  @Test
  void itIsTransactionalFollowsARenameAndGoesWithTheTable() throws SQLException {
    run("CREATE TABLE t (id int)");
    run("BEGIN; ALTER TABLE t SET (px_workers = -1); ROLLBACK");
    assertThat(runsAsPx("t")).isTrue();
    run("ALTER TABLE t ADD note text, SET (px_workers = -1); ALTER TABLE t RENAME TO \"T \"\"2\"");
    assertThat(runsAsPx("\"T \"\"2\"")).isFalse();
    run("ALTER TABLE public.\"T \"\"2\" RESET (px_workers, fillfactor)");
    assertThat(runsAsPx("\"T \"\"2\"")).isTrue();
    run("CREATE TABLE t (id int) WITH (px_workers = -1); DROP TABLE t; CREATE TABLE t (id int)");
    assertThat(runsAsPx("t")).isTrue();
  }

  @Test
  void itTouchesOnlyTheTableThatTheStatementDoes() throws SQLException {
    run("CREATE TABLE t (id int); CREATE TABLE IF NOT EXISTS t (id int) WITH (px_workers = -1)");
    run("ALTER TABLE IF EXISTS missing SET (px_workers = -1)");
    assertThat(runsAsPx("t")).isTrue();
    run("CREATE TEMP TABLE u (id int); CREATE TABLE u (id int) WITH (px_workers = -1)");
    assertThat(runsAsPx("public.u")).isFalse();
  }

  @Test
  void itCoversPartitionsAndSurvivesADump() throws SQLException {
    run("CREATE TABLE p (id int) PARTITION BY LIST (id) WITH (px_workers = -1)");
    run("CREATE TABLE p1 PARTITION OF p DEFAULT");
    String dump =
        TestCluster.run(CLUSTER.client(CLUSTER.primary(DATABASE), "pg_dump", "-tpublic.p*"), "")
            .output();
    run("DROP TABLE p");
    CLUSTER.runScript(CLUSTER.primary(DATABASE), dump);
    assertThat(runsAsPx("p")).isFalse();
    assertThat(runsAsPx("p1")).isFalse();
    run("ALTER TABLE p SET (px_workers = 0)");
    assertThat(runsAsPx("p1")).isTrue();
  }

  @Test
  void mistakesGetPostgresErrorsAndChangeNothing() throws SQLException {
    run("CREATE TABLE t (id int)");
    assertThatThrownBy(() -> run("ALTER TABLE t SET (px_workers = 1025)"))
        .hasMessageContaining("value 1025 out of bounds for option \"px_workers\"");
    assertThatThrownBy(() -> run("CREATE TABLE u (id int) WITH (px_workers = many)"))
        .hasMessageContaining("invalid value for integer option \"px_workers\": many");
    assertThatThrownBy(() -> run("ALTER TABLE t SET (px_workers = -1, colour = red)"))
        .hasMessageContaining("unrecognized parameter \"colour\"");
    assertThatThrownBy(() -> run("SET ROLE pg_monitor; ALTER TABLE t SET (px_workers = -1)"))
        .hasMessageContaining("must be owner of table t");
    run("RESET ROLE");
    assertThat(runsAsPx("t")).isTrue();
    assertThat(Sql.value(session, "SELECT to_regclass('u')")).isEmpty();
  }
}
