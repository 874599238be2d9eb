package px.server.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import px.server.config.ServiceRole;
import px.server.testing.Sql;
import px.server.testing.TestCluster;

/** No code of an ordinary user runs under px's roles, and those roles can do little. */
class ServiceRolesTest {
  private static final TestCluster CLUSTER = TestCluster.shared();
  private static final String DATABASE = "service_roles";

  /** What the table owner's function logs when it runs as anybody else. */
  private static final String ALARM = "the owner's code ran as ";

  private static Connection owner;

  @BeforeAll
  static void createTheOwnersTables() throws SQLException {
    CLUSTER.newDatabase(
        DATABASE,
        """
        DROP ROLE IF EXISTS author;
        CREATE ROLE author LOGIN PASSWORD 'author';
        GRANT CREATE ON SCHEMA public TO author;
        SET SESSION AUTHORIZATION author;
        CREATE FUNCTION own(n int) RETURNS int LANGUAGE plpgsql IMMUTABLE AS $$
        BEGIN
          IF session_user <> 'author' THEN RAISE LOG 'the owner''s code ran as %', session_user; END IF;
          RETURN n;
        END $$;
        CREATE TABLE plain AS SELECT generate_series(1, 3000) AS id;
        CREATE TABLE indexed AS TABLE plain;
        CREATE INDEX ON indexed ((id + own(1)));
        CREATE TABLE partly_indexed AS TABLE plain;
        CREATE INDEX ON partly_indexed (id) WHERE id > own(1);
        CREATE TABLE checked AS TABLE plain;
        ALTER TABLE checked ADD CHECK (id >= own(1));
        CREATE TABLE with_statistics AS TABLE plain;
        CREATE STATISTICS s ON (id + own(1)), id FROM with_statistics;
        CREATE TABLE parted (id int) PARTITION BY RANGE ((id + own(1)));
        CREATE TABLE part PARTITION OF parted DEFAULT;
        INSERT INTO parted TABLE plain;
        CREATE DOMAIN guarded AS int CHECK (VALUE >= own(1));
        CREATE TABLE of_domain AS SELECT id::guarded FROM plain;
        CREATE VIEW calling AS SELECT own(id) AS id FROM plain;
        CREATE AGGREGATE own_sum(int) (sfunc = int4pl, stype = int, finalfunc = own);
        ANALYZE plain, indexed, partly_indexed, checked, with_statistics, parted, of_domain;
        """);
    owner = TestCluster.connect(CLUSTER.px(DATABASE).as("author", Optional.of("author")), Map.of());
    Sql.execute(owner, Sql.FORCE_PX);
  }

  @AfterAll
  static void disconnect() throws SQLException {
    owner.close();
  }

  private static void assertNoAlarm() throws IOException {
    for (int node = 1; node <= 3; node++) {
      String log = new String(Files.readAllBytes(CLUSTER.local().server(node).log()), UTF_8);
      assertThat(log.lines().filter(line -> line.contains(ALARM + "px_"))).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "indexed",
        "partly_indexed",
        "checked",
        "with_statistics",
        "parted",
        "part",
        "of_domain",
        "calling"
      })
  void aTableWhosePlanningCouldRunTheOwnersCodeStaysOnThePrimary(String table) throws Exception {
    assertThat(Sql.fallbackReason(owner, "SELECT sum(id) FROM " + table + " WHERE id > 0"))
        .contains("own");
    Sql.execute(owner, "SELECT polar_px_prewarm()");
    assertNoAlarm();
  }

  @Test
  void theOwnersFunctionsRunOnlyInTheOwnersSession() throws Exception {
    for (String cache : List.of("on", "off")) {
      Sql.execute(owner, "SET polar_px_use_cache = " + cache);
      for (String value :
          List.of("sum(own(id))", "sum(id * own(1))", "own_sum(id)", "sum(id::guarded)")) {
        assertThat(Sql.value(owner, "SELECT " + value + " FROM plain")).isEqualTo("4501500");
      }
      assertThat(Sql.value(owner, "SELECT DISTINCT current_user || left(id::text, 0) FROM plain"))
          .isEqualTo("author");
      assertThat(
              Sql.value(
                  owner,
                  "SELECT DISTINCT current_setting('session_authorization' || left(id::text, 0))"
                      + " FROM plain"))
          .isEqualTo("author");
      assertThat(
              Sql.value(
                  owner,
                  "SELECT DISTINCT has_table_privilege('pg_authid' || left(id::text, 0), 'SELECT')"
                      + " FROM plain"))
          .isEqualTo("f");
    }
    assertNoAlarm();
  }

  @Test
  void theRolesAreNoSuperusersAndWriteNothing() throws SQLException {
    assertThat(
            Sql.rows(
                owner,
                "SELECT DISTINCT usename, rolsuper OR rolbypassrls OR rolcreaterole FROM"
                    + " pg_stat_activity JOIN pg_roles ON rolname = usename WHERE application_name"
                    + " = 'px' ORDER BY 1"))
        .containsExactly("px_coordinator|f", "px_worker|f");
    for (ServiceRole role : ServiceRole.values()) {
      String script = "SET default_transaction_read_only = off;\nDELETE FROM plain;";
      assertThat(CLUSTER.psql(CLUSTER.local().url(1, role).in(DATABASE), script))
          .contains("permission denied for table plain");
    }
  }
}
