package px.server.route;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import px.server.testing.Await;
import px.server.testing.Sql;
import px.server.wire.RawClient;

/** Which queries run as PX, and the reasons given for the others. */
class RoutingTest {
  private static final String SUM = "SELECT sum(grp) FROM t";

  private static Fixture fixture;

  @BeforeAll
  static void createDatabase() throws SQLException {
    fixture = new Fixture("door_routing");
  }

  @AfterAll
  static void disconnect() throws SQLException {
    fixture.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          SELECT 1                           | SELECT name FROM t WHERE id = 7       | is below polar_px_min_pg_plan_cost (50000)
          SELECT 1                           | SELECT max(relname) FROM pg_class WHERE relpages > 0 | is a system catalog
          SELECT 1                           | /*+ PX() */ SELECT * FROM generate_series(1, 3) | reads no table
          BEGIN; INSERT INTO log VALUES (1)  | SELECT sum(grp) FROM t                | the transaction has written
          BEGIN ISOLATION LEVEL SERIALIZABLE | SELECT sum(grp) FROM t                | SERIALIZABLE
          SET transform_null_equals = on     | SELECT sum(grp) FROM t                | transform_null_equals
          SET quote_all_identifiers = on     | SELECT max(quote_ident(name)) FROM t  | quote_all_identifiers is on
          SET array_nulls = off              | SELECT sum(grp) FROM t                | array_nulls is off
          CREATE TEMP TABLE t (grp int)      | SELECT sum(grp) FROM t                | is temporary
          SELECT 1                           | EXPLAIN (FORMAT yaml) SELECT * FROM t | option "format"
          """)
  void fallbackSaysWhy(String before, String query, String reason) throws SQLException {
    try (Connection connection = fixture.jdbc()) {
      Sql.execute(connection, before);
      assertThat(Sql.fallbackReason(connection, query)).contains(reason);
    }
  }

  @Test
  void databaseInAnotherEncodingStaysOnThePrimary() throws SQLException {
    fixture.execute("DROP DATABASE IF EXISTS door_latin");
    fixture.execute(
        "CREATE DATABASE door_latin TEMPLATE template0 ENCODING LATIN1 LOCALE 'C' LOCALE_PROVIDER"
            + " libc");
    try (Connection connection = fixture.cluster.connect("door_latin")) {
      Sql.execute(connection, "CREATE TABLE t AS SELECT 1 AS grp");
      assertThat(Sql.fallbackReason(connection, "/*+ PX() */ " + SUM)).contains("encoding is UTF8");
    }
  }

  @Test
  void hintOverridesTheThreshold() throws Exception {
    try (RawClient client = fixture.raw()) {
      fixture.expectPxRuns(1, () -> client.query("/*+ PX() */ SELECT grp FROM t WHERE id = 7"));
      client.query("SET polar_enable_px = off; PREPARE hinted AS /*+ PX(1) */ " + SUM);
      fixture.expectPxRuns(1, () -> assertThat(client.query("EXECUTE hinted")).contains("D 10000"));
      assertThat(client.query("EXPLAIN EXECUTE hinted"))
          .anyMatch(line -> line.contains("PX Coordinator 2:1"));
    }
  }

  @Test
  void unknownNodeInAHintIsReported() throws Exception {
    try (RawClient client = fixture.raw()) {
      assertThat(client.query("/*+ Set(polar_px_nodes \"node7\") */ " + SUM))
          .anyMatch(reply -> reply.startsWith("N INFO 00000 node \"node7\" does not exist"))
          .contains("D 10000");
    }
  }

  @Test
  void shortShapeIsRememberedButNotForever() throws Exception {
    try (RawClient client = fixture.raw()) {
      String range = "SELECT sum(grp) FROM t WHERE id < ";
      fixture.expectPxRuns(0, () -> client.query(range + 5));
      fixture.expectPxRuns(1, () -> client.query(range + 9000));

      // Each probe is a recorded fallback; a trusted shape leaves no trace.
      String probes =
          "SELECT count(*) FROM polar_px_queries WHERE query LIKE 'SELECT sum(grp) FROM t WHERE id"
              + " <%'";
      for (int i = 0; i < 200; i++) {
        client.query(range + i % 9);
      }
      assertThat(Integer.parseInt(fixture.ask(probes))).isBetween(1, 100);
      Await.until(
          "a fresh verdict", () -> !fixture.pxRunsOf(() -> client.query(range + 9000)).isEmpty());
    }
  }

  @Test
  void settingsAreFollowedWithoutAsking() throws Exception {
    fixture.execute(
        "CREATE FUNCTION turn_on() RETURNS text RETURN set_config('px.polar_enable_px', 'on',"
            + " false)");
    try (RawClient client = fixture.raw()) {
      expectAfter(client, "SET polar_enable_px = off", 0);
      expectAfter(client, "BEGIN; SET LOCAL polar_enable_px = on", 1);
      expectAfter(client, "COMMIT", 0);
      expectAfter(client, "SELECT turn_on()", 1);
      expectAfter(client, "BEGIN; SAVEPOINT s; SET polar_enable_px = off", 0);
      expectAfter(client, "ROLLBACK TO s", 1);
      expectAfter(client, "COMMIT; SELECT set_config('polar_enable_px', 'off', false)", 0);
      expectAfter(client, "RESET ALL", 1);
      expectAfter(client, "SET px.polar_enable_px = off", 0);
      expectAfter(client, "DISCARD ALL", 1);
    }
  }

  @Test
  void repeatableReadKeepsItsSnapshot() throws Exception {
    fixture.execute("CREATE TABLE growing AS SELECT 1 AS n");
    String count = "SELECT count(*) FROM growing";
    try (Connection reader = fixture.jdbc()) {
      Sql.execute(reader, "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SELECT 1");
      fixture.execute("INSERT INTO growing VALUES (2)");
      assertThat(Sql.rowsAsPx(reader, count)).containsExactly("1");
      Sql.execute(reader, "SAVEPOINT s");
      assertThat(Sql.rowsAsPx(reader, count)).containsExactly("1");
      Sql.execute(reader, "COMMIT AND CHAIN");
      assertThat(Sql.rowsAsPx(reader, count)).containsExactly("2");

      Sql.execute(reader, "COMMIT AND CHAIN; SELECT 1; SAVEPOINT s");
      fixture.execute("INSERT INTO growing VALUES (3)");
      assertThat(Sql.fallbackReason(reader, count)).contains("savepoint");
      assertThat(Sql.value(reader, count)).isEqualTo("2");

      Sql.execute(reader, "COMMIT; BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1");
      fixture.execute("INSERT INTO growing VALUES (4)");
      assertThat(Sql.value(reader, count)).isEqualTo("3");
      Sql.execute(reader, "PREPARE TRANSACTION 'door'");
      Sql.execute(reader, "COMMIT PREPARED 'door'");
    }
  }

  @Test
  void sessionValuesComeFromTheClientsBackend() throws Exception {
    try (Connection connection = fixture.jdbc()) {
      Sql.execute(connection, "BEGIN; SET LOCAL my.tenant = 3");
      String values = "now(), current_date, current_user, current_setting('my.tenant')";
      assertThat(Sql.rowsAsPx(connection, "SELECT %s FROM t WHERE ratio = 1".formatted(values)))
          .isEqualTo(Sql.rows(connection, "SELECT " + values));
    }
  }

  @Test
  void everyPartitionThatPxReadsIsLocked() throws Exception {
    fixture.execute(
        """
        CREATE TABLE parted (k int) PARTITION BY HASH ((k + 1));
        CREATE TABLE part0 PARTITION OF parted FOR VALUES WITH (MODULUS 2, REMAINDER 0);
        CREATE TABLE part1 PARTITION OF parted FOR VALUES WITH (MODULUS 2, REMAINDER 1);
        INSERT INTO parted SELECT grp FROM t\
        """);
    try (Connection connection = fixture.jdbc()) {
      Sql.execute(connection, "BEGIN");
      assertThat(Sql.rowsAsPx(connection, "SELECT count(*) FROM parted WHERE k + 1 = 2"))
          .containsExactly("1000");
      assertThat(
              fixture.ask(
                  "SELECT count(DISTINCT relation) FROM pg_locks WHERE relation IN"
                      + " ('part0'::regclass, 'part1'::regclass)"))
          .isEqualTo("2");
    }
  }

  @Test
  void prewarmFillsTheCache() throws Exception {
    fixture.execute("CREATE TABLE cold AS TABLE t; CREATE UNLOGGED TABLE scratch (n int)");
    fixture.execute(
        "CREATE TABLE odd AS SELECT 't'::regclass AS a, 1 AS b; CREATE TABLE odder AS SELECT a FROM"
            + " odd");
    fixture.execute("GRANT SELECT ON cold TO pg_monitor");
    try (RawClient client = fixture.raw()) {
      assertThat(client.query("SELECT polar_px_prewarm('cold')")).contains("C SELECT 1");
      assertThat(
              String.join(
                  "\n", client.query("EXPLAIN (ANALYZE, FORMAT json) SELECT sum(price) FROM cold")))
          .containsPattern("(?i)cache[^:]*\": [1-9]");
      assertThat(new Talk(client).run("SELECT polar_px_prewarm($1)", "t").sync().finish().replies())
          .contains("C SELECT 1");
      assertThat(client.query("SELECT polar_px_prewarm()")).contains("C SELECT 1");
      assertThat(client.query("SELECT polar_px_prewarm('scratch')").getFirst())
          .contains("is unlogged");
      assertThat(client.query("SELECT polar_px_prewarm('missing')").getFirst()).contains("42P01");
      client.query("SET ROLE pg_monitor");
      assertThat(client.query("SELECT polar_px_prewarm('t')").getFirst())
          .contains("permission denied for table t");
      client.query("SET px.polar_px_max_workers_number = 0; SET polar_px_dop_per_node = 128");
      assertThat(client.query("SELECT polar_px_prewarm('cold')").getFirst())
          .contains("max 30 workers");
    }
  }

  @Test
  void databaseThatPxHasReadCanBeDropped() throws Exception {
    fixture.cluster.newDatabase("door_doomed", "CREATE TABLE t AS SELECT 1 AS grp");
    try (Connection connection = fixture.cluster.connect("door_doomed")) {
      assertThat(Sql.rowsAsPx(connection, "/*+ PX() */ " + SUM)).containsExactly("1");
    }
    try (RawClient client = fixture.raw()) {
      assertThat(client.query("DROP DATABASE door_doomed")).contains("C DROP DATABASE");
    }
  }

  private static void expectAfter(RawClient client, String statement, int pxRuns) throws Exception {
    assertThat(client.query(statement)).noneMatch(reply -> reply.startsWith("E"));
    assertThat(fixture.pxRunsOf(() -> client.query(SUM))).as("after %s", statement).hasSize(pxRuns);
  }
}
