package px.server.route;

import static org.assertj.core.api.Assertions.assertThat;
import static px.server.wire.Request.COPY_DATA;
import static px.server.wire.Request.COPY_DONE;
import static px.server.wire.Request.COPY_FAIL;
import static px.server.wire.Request.FLUSH;
import static px.server.wire.Request.PORTAL;
import static px.server.wire.Request.STATEMENT;
import static px.server.wire.Request.SYNC;

import com.google.common.primitives.Ints;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import px.server.config.ServerUrl;
import px.server.testing.Sql;
import px.server.wire.Arguments;
import px.server.wire.RawClient;
import px.server.wire.Reply;
import px.server.wire.Request;

/**
 * Holds each conversation twice, with the primary and with px, and expects the same messages back
 * and a given number of PX queries.
 */
class ProtocolTest {
  private static final String SUMS =
      "SELECT grp, count(*), sum(price) FROM t GROUP BY grp ORDER BY grp";
  private static final String ROWS =
      "SELECT * FROM t WHERE id % 250 = 0 OR id % 999 = 0 ORDER BY ratio";
  private static final String ABOVE = "SELECT count(*), max(price) FROM t WHERE grp > $1";
  private static final String FAILS = "SELECT sum(1 / (grp - 3)) FROM t";
  private static final String LOGGED = "/*+ NoPX() */ SELECT n FROM log ORDER BY n";

  private static Fixture fixture;

  private interface Conversation {
    void hold(Talk talk) throws IOException;
  }

  @BeforeAll
  static void createDatabase() throws SQLException {
    fixture = new Fixture("door_protocol");
  }

  @AfterAll
  static void disconnect() throws SQLException {
    fixture.close();
  }

  @Test
  void simpleQueries() throws Exception {
    same(
        4,
        talk ->
            talk.query(SUMS)
                .query("")
                .query(ROWS + ";")
                .query("SELECT * FROM t WHERE grp = 9")
                .query("SELECT count(*) AS " + "long".repeat(20) + " FROM t"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT nothing FROM t",
        "  /* é */ SELECT count(*) FROM missing",
        "SELECT count(*) FROM t WHERE grp = $1",
        "SELECT count(*) FROM t WHERE at > 'never'",
        "EXPLAIN (ANALYZE maybe) SELECT * FROM t",
        "EXPLAIN (TIMING) SELECT * FROM t",
        "COPY (SELECT id FROM t) TO STDOUT (FORMAT csv, QUOTE ',')",
        "COPY (SELECT nothing FROM t) TO STDOUT",
        "EXECUTE missing",
        FAILS
      })
  void errorsArePostgresqlsOwnAndAbortTheTransaction(String sql) throws Exception {
    same(
        0,
        talk ->
            talk.query(sql)
                .run(sql)
                .sync()
                .query("BEGIN")
                .query(sql)
                .query(SUMS)
                .run(SUMS)
                .sync()
                .query("COMMIT")
                .query("SELECT count(*) FROM pg_prepared_statements"));
  }

  @Test
  void parametersAndResultsInTextAndBinary() throws Exception {
    var binaryTwo = new Arguments(List.of(1), List.of(Ints.toByteArray(2)));
    var nothing = new ArrayList<byte[]>();
    nothing.add(null);
    same(
        7,
        talk ->
            talk.run(ABOVE, "1")
                .sync()
                .parse("s", "/*+ PX() */ " + ABOVE)
                .describe(STATEMENT, "s")
                .sync()
                .bind("", "s", binaryTwo, List.of(true))
                .execute("", 0)
                .sync()
                .bind("p", "s", new Arguments(List.of(), nothing), List.of(false, true))
                .execute("p", 0)
                .sync()
                .parse("", ROWS)
                .bind("", "", Arguments.NONE, List.of(true))
                .describe(PORTAL, "")
                .execute("", 0)
                .sync()
                .parse("", ABOVE, 1700)
                .bind("", "", "2.5")
                .execute("", 0)
                .sync()
                .run(
                    "SELECT count(*) FROM t WHERE at > $1::timestamptz + $2::interval AND name LIKE"
                        + " $3",
                    "2024-04-01",
                    "1 day",
                    "né%")
                .sync()
                .run("SELECT id FROM t WHERE grp = ANY ($1) ORDER BY ratio LIMIT $2", "{1,3}", "4")
                .sync());
  }

  @Test
  void flushIsAnsweredBeforeSync() throws Exception {
    same(
        1,
        talk ->
            talk.parse("", ABOVE)
                .describe(STATEMENT, "")
                .send(FLUSH, "")
                .await(Reply.ROW_DESCRIPTION)
                .bind("", "", "2")
                .execute("", 0)
                .send(FLUSH, "")
                .await(Reply.COMMAND_COMPLETE)
                .sync());
  }

  @Test
  void unnamedStatementSurvivesAPxQuery() throws Exception {
    same(
        3,
        talk ->
            talk.parse("", ABOVE)
                .bind("", "", "1")
                .execute("", 0)
                .sync()
                .finish()
                .parse("other", SUMS)
                .bind("", "other")
                .execute("", 0)
                .sync()
                .finish()
                .bind("", "", "3")
                .execute("", 0)
                .sync());
  }

  @Test
  void rowLimitsSuspendThePortal() throws Exception {
    same(
        3,
        talk ->
            talk.query("BEGIN")
                .parse("rows", ROWS)
                .bind("a", "rows")
                .parse("sums", SUMS)
                .bind("b", "sums")
                .execute("a", 7)
                .execute("b", 5)
                .sync()
                .finish()
                .query("MOVE FORWARD 3 a")
                .query("INSERT INTO log VALUES (1)")
                .execute("b", 5)
                .execute("b", 1)
                .execute("a", 2)
                .execute("a", 0)
                .execute("a", 0)
                .sync()
                .query("ROLLBACK")
                .bind("", "rows")
                .execute("", 3)
                .sync()
                .execute("", 3)
                .sync());
    fixture.awaitWorkers(false);
  }

  @Test
  void suspendedPortalEndsWithItsTransactionOrSavepoint() throws Exception {
    same(
        3,
        talk ->
            talk.parse("rows", ROWS)
                .query("BEGIN")
                .bind("a", "rows")
                .execute("a", 1)
                .close(PORTAL, "a")
                .execute("a", 1)
                .sync()
                .query("ROLLBACK")
                .query("BEGIN")
                .query("SAVEPOINT s")
                .bind("a", "rows")
                .execute("a", 1)
                .sync()
                .query("ROLLBACK TO s")
                .execute("a", 1)
                .sync()
                .query("ROLLBACK")
                .query("BEGIN")
                .bind("a", "rows")
                .execute("a", 1)
                .sync()
                .query("SELECT 1 / 0")
                .execute("a", 1)
                .sync()
                .query("END"));
    fixture.awaitWorkers(false);
  }

  @Test
  void portalThatTheBackendHasMovedStaysThere() throws Exception {
    same(
        0,
        talk ->
            talk.query("BEGIN")
                .parse("", ROWS)
                .bind("p", "")
                .sync()
                .query("MOVE 5 FROM p")
                .execute("p", 2)
                .sync()
                .query("END"));
  }

  @Test
  void errorInAPipelineSkipsToSync() throws Exception {
    same(
        2,
        talk ->
            talk.run(SUMS)
                .run("SELECT 1 / 0")
                .run(SUMS)
                .send(Request.QUERY, SUMS + "\0")
                .sync()
                .run(FAILS)
                .parse("skipped", SUMS)
                .sync()
                .bind("", "skipped")
                .execute("", 0)
                .sync()
                .run(SUMS)
                .sync());
  }

  @Test
  void statementsAreTrackedInTheServersOrder() throws Exception {
    same(
        3,
        talk ->
            talk.parse("s", SUMS)
                .sync()
                .parse("s", ROWS)
                .sync() // Fails: the name is taken.
                .bind("", "s")
                .execute("", 0)
                .sync()
                .finish()
                .bind("", "s")
                .execute("", 0)
                .sync()
                .query("DISCARD ALL")
                .parse("s", ROWS)
                .bind("", "s")
                .execute("", 0)
                .sync()
                .finish()
                .query(
                    "DO $$ BEGIN EXECUTE 'DEALLOCATE s'; EXECUTE 'PREPARE s AS SELECT 42'; END $$")
                .bind("", "s")
                .execute("", 0)
                .sync()
                .close(STATEMENT, "s")
                .parse("s", ABOVE)
                .bind("", "s", "0")
                .execute("", 0)
                .sync());
  }

  @Test
  void preparedStatementFollowsTheSearchPathButKeepsItsLiterals() throws Exception {
    fixture.execute("CREATE SCHEMA other; CREATE TABLE other.t AS SELECT * FROM t WHERE grp = 1");
    String since = "SELECT count(*) FROM t WHERE at > '2024-04-01 12:00'";
    same(
        4,
        talk ->
            talk.parse("s", since)
                .query("PREPARE q AS " + since)
                .bind("", "s")
                .execute("", 0)
                .sync()
                .query("EXECUTE q")
                .query("SET search_path = other")
                .bind("", "s")
                .execute("", 0)
                .sync()
                .query("EXECUTE q")
                .query("SET TimeZone = 'Asia/Tokyo'")
                .bind("", "s")
                .execute("", 0)
                .sync()
                .query("EXECUTE q"));
  }

  @Test
  void sqlPrepareAndExecute() throws Exception {
    same(
        5,
        talk ->
            talk.query("PREPARE q (int) AS " + ABOVE + "; PREPARE \"R\" AS " + ROWS)
                .query("EXECUTE q(1)")
                .query("EXECUTE q(1.6)")
                .query("EXECUTE \"R\"")
                .run("EXECUTE q('3')")
                .sync()
                .query("EXECUTE q(1, 2)")
                .query("EXECUTE q(true)")
                .query("SELECT setval('counter', 1)")
                .query("EXECUTE q(nextval('counter'))")
                .query("SELECT currval('counter')")
                .query(
                    "DEALLOCATE q; PREPARE q AS SELECT min(id) FROM t WHERE ratio > grp + 7 GROUP"
                        + " BY grp ORDER BY 1")
                .query("EXECUTE q"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "CSV HEADER",
        "(FORMAT binary)",
        "(DELIMITER ',', NULL 'nil', HEADER)",
        "(FORMAT csv, FORCE_QUOTE (id), QUOTE '''', ESCAPE '\\')"
      })
  void copyOfAQuery(String options) throws Exception {
    String copy = "COPY (%s) TO STDOUT %s";
    same(
        3,
        talk ->
            talk.query(copy.formatted(ROWS, options))
                .run(copy.formatted(ROWS, options))
                .sync()
                .query(copy.formatted("SELECT id FROM t WHERE grp = 9", options)));
  }

  @Test
  void copyInWithSyncsAndErrors() throws Exception {
    same(
        1,
        talk ->
            talk.run("COPY log FROM STDIN")
                .send(SYNC, "")
                .await(Reply.COPY_IN)
                .send(COPY_DATA, "1\n")
                .send(SYNC, "")
                .send(FLUSH, "")
                .send(COPY_DATA, "2\n")
                .send(COPY_DONE, "")
                .sync()
                .query("COPY log FROM STDIN")
                .send(COPY_DATA, "bad\n")
                .send(COPY_DATA, "3\n")
                .send(COPY_DONE, "")
                .finish()
                .run("COPY log FROM STDIN")
                .send(COPY_DATA, "bad\n")
                .sync()
                .finish()
                .send(COPY_DONE, "")
                .sync()
                .query("COPY log FROM STDIN")
                .send(COPY_FAIL, "no\0")
                .query("COPY log FROM STDIN")
                .send(COPY_DATA, "4\n")
                .send(COPY_DONE, "")
                .query(SUMS)
                .query(LOGGED));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          2 | @; SELECT 1;; @
          0 | @; INSERT INTO log VALUES (1); COMMIT; SELEC 2
          1 | @; INSERT INTO log VALUES (1); SELECT 'é', nothing
          0 | INSERT INTO log VALUES (1); @
          1 | @; INSERT INTO log VALUES (1), (1)
          2 | @; INSERT INTO log VALUES (1); COMMIT; @; INSERT INTO log VALUES (2); SELECT 1 / 0
          1 | @; INSERT INTO log VALUES (1); BEGIN; INSERT INTO log VALUES (2); ROLLBACK
          1 | BEGIN ISOLATION LEVEL REPEATABLE READ; @; SAVEPOINT s; SELECT 1 / 0
          1 | @; SAVEPOINT s
          1 | @; COMMIT AND CHAIN
          1 | @; VACUUM log
          1 | SET LOCAL TimeZone = 'Asia/Tokyo'; LOCK log IN SHARE MODE; SELECT max(at) FROM t
          1 | CREATE FUNCTION pg_temp.f() RETURNS int BEGIN ATOMIC SELECT 1; END; ROLLBACK; @
          """)
  void severalStatementsInOneMessage(int pxRuns, String script) throws Exception {
    same(
        pxRuns,
        talk ->
            talk.query(script.replace("@", SUMS))
                .query("ROLLBACK")
                .query(LOGGED)
                .query("SHOW TimeZone"));
  }

  @Test
  void copyInAmongSeveralStatements() throws Exception {
    same(
        1,
        talk ->
            talk.query(SUMS + "; COPY log FROM STDIN; COPY log TO STDOUT")
                .await(Reply.COPY_IN)
                .send(COPY_DATA, "5\n")
                .send(COPY_DONE, ""));
  }

  @Test
  void transactionsThatHaveNotWritten() throws Exception {
    same(
        3,
        talk ->
            talk.run("BEGIN")
                .run(ABOVE, "1")
                .sync()
                .query(SUMS)
                .query("UPDATE t SET price = 0 WHERE id = 1")
                .query(SUMS)
                .query("ROLLBACK")
                .query("BEGIN")
                .query("SET TRANSACTION ISOLATION LEVEL SERIALIZABLE")
                .query(SUMS)
                .query("COMMIT")
                .query("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
                .query(SUMS)
                .query("COMMIT"));
  }

  @Test
  void constantThatFailsInAnUntakenBranchHarmsNothing() throws Exception {
    String guarded =
        "SELECT sum(CASE WHEN grp > 9 THEN current_setting('no.such')::int ELSE 1 END) FROM t";
    same(
        0,
        talk ->
            talk.query(guarded)
                .run(guarded)
                .sync()
                .run("SET application_name = kept")
                .run(guarded)
                .sync()
                .query("SHOW application_name")
                .run("BEGIN")
                .run(guarded)
                .sync()
                .query(guarded)
                .query("INSERT INTO log VALUES (1)")
                .query("COMMIT")
                .query(LOGGED));
  }

  /** Neither state allows the savepoint with which px guards a helper inside a block. */
  @Test
  void implicitTransactionsAreNotTakenForBlocks() throws Exception {
    String computed = "SELECT count(*) FROM t WHERE at < now()";
    same(null, talk -> talk.run("SELECT 1").query("SELECT 2").query("SELECT 3").query(computed));
    try (Connection connection = fixture.jdbc()) {
      Sql.execute(connection, "BEGIN; COMMIT; SHOW polar_enable_px");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "WITH gone AS (INSERT INTO log VALUES (1) RETURNING n) SELECT count(*) FROM t, gone",
        "SELECT id FROM t WHERE id % 2500 = 0 FOR UPDATE",
        "SELECT count(nextval('counter')) FROM t",
        "SELECT count(pg_advisory_xact_lock(grp)) FROM t",
        "SELECT count(*) INTO TEMP copied FROM t",
        "INSERT INTO log SELECT count(*) FROM t",
        "BEGIN; DECLARE c CURSOR FOR SELECT sum(grp) FROM t; FETCH c; END"
      })
  void whatIsNotAPlainReadStaysOnThePrimary(String sql) throws Exception {
    same(0, talk -> talk.query(sql).query(LOGGED));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          1 | SET TimeZone = 'Europe/Berlin'
          1 | SET extra_float_digits = -3
          1 | SET IntervalStyle = iso_8601
          1 | SET standard_conforming_strings = off
          0 | SET client_encoding = LATIN1
          0 | SET client_encoding = EUC_JP
            | SET DateStyle = 'German'
            | SET DateStyle = 'SQL, DMY'
          """)
  void outputFollowsTheSessionsSettings(Integer pxRuns, String set) throws Exception {
    String values =
        "SELECT name, at, at::date, ratio, at - timestamptz '2024-01-01' FROM t WHERE id % 999 = 0"
            + " AND ratio > 1 / 3::float8 ORDER BY ratio";
    same(pxRuns, talk -> talk.query(set).query(values));
  }

  @Test
  void notificationsNoticesAndFunctionCalls() throws Exception {
    String absOfMinusSeven = "\0\0\5u\0\0\0\1\0\0\0\2-7\0\0";
    same(
        2,
        talk ->
            talk.query("LISTEN news")
                .query("NOTIFY news, 'one'; " + SUMS)
                .query("DO $$ BEGIN RAISE NOTICE 'hello'; END $$")
                .finish()
                .send(Request.FUNCTION_CALL, absOfMinusSeven)
                .query(SUMS)
                .await(Reply.READY)
                .await(Reply.READY));
  }

  @Test
  void sqlTooLongOrTooDeepForPxGoesToThePrimary() throws Exception {
    String tooLong = SUMS + " -- " + "x".repeat(3 << 20);
    String tooDeep = "SELECT sum(%s grp %s) FROM t".formatted("abs(".repeat(600), ")".repeat(600));
    same(
        1,
        talk ->
            talk.query(tooLong)
                .finish()
                .run(tooLong)
                .sync()
                .finish()
                .query(tooDeep)
                .run("SELECT count(*) FROM t WHERE name = $1", "y".repeat(3 << 20))
                .sync()
                .finish()
                .query(SUMS));
  }

  @Test
  void randomPipelines() throws Exception {
    List<String> texts =
        List.of(
            SUMS,
            SUMS,
            ROWS,
            FAILS,
            "SELECT 1",
            "SELEC",
            "BEGIN",
            "COMMIT",
            "ROLLBACK",
            "SAVEPOINT s",
            "ROLLBACK TO s",
            "DEALLOCATE ALL",
            "SELECT count(*) FROM t WHERE at < now()",
            "");
    List<String> names = List.of("", "", "n");
    for (int seed = 0; seed < Integer.getInteger("px.pipelines", 25); seed++) {
      long fixed = seed;
      same(
          null,
          talk -> {
            var random = new Random(fixed);
            for (int i = 0; i < 25; i++) {
              String text = texts.get(random.nextInt(texts.size()));
              String name = names.get(random.nextInt(3));
              String portal = names.get(random.nextInt(3));
              switch (random.nextInt(10)) {
                case 0 -> talk.parse(name, text);
                case 1 -> talk.bind(portal, name);
                case 2 -> talk.execute(portal, random.nextInt(4));
                case 3 -> talk.close(random.nextBoolean() ? PORTAL : STATEMENT, name);
                case 4 ->
                    talk.parse(name, text).bind(portal, name).execute(portal, random.nextInt(4));
                case 5 -> talk.run(text);
                case 6 -> talk.sync().query(text);
                case 7 -> talk.sync().query(text + ";" + texts.get(random.nextInt(texts.size())));
                case 8 -> talk.sync().finish();
                default -> talk.sync();
              }
            }
            talk.sync();
          });
    }
    fixture.awaitWorkers(false);
  }

  @Test
  void newerProtocolIsNegotiatedAsThePrimaryWould() throws Exception {
    try (RawClient direct = RawClient.logIn(fixture.primary(), RawClient.VERSION_3_0 + 2);
        RawClient through = RawClient.logIn(fixture.px(), RawClient.VERSION_3_0 + 2)) {
      assertThat(greeting(through)).isEqualTo(greeting(direct));
      assertThat(through.cancelKey()).hasSameSizeAs(direct.cancelKey());
      fixture.expectPxRuns(1, () -> assertThat(through.query(SUMS)).isEqualTo(direct.query(SUMS)));
    }
  }

  @ParameterizedTest
  @CsvSource({
    "7a00000004, invalid frontend message type 122",
    "700000000500, invalid frontend message type 112",
    "5100000003, invalid message length",
    "517fffffff, invalid message length",
    "5300010000, invalid message length",
    "510000000541, invalid string in message",
    "50000000060000, insufficient data left in message",
    "450000000a000000000000, invalid message format"
  })
  void badMessageClosesOnlyItsConnection(String hex, String complaint) throws Exception {
    try (RawClient bad = fixture.raw();
        RawClient good = fixture.raw()) {
      bad.send(HexFormat.of().parseHex(hex));
      assertThat(bad.untilClosed()).containsExactly("E FATAL 08P01 " + complaint);
      assertThat(good.query("SELECT 1")).contains("D 1");
    }
  }

  private static List<String> greeting(RawClient client) {
    return client.greeting().stream()
        .filter(frame -> frame.type() != Reply.AUTHENTICATION && frame.type() != Reply.BACKEND_KEY)
        .map(RawClient::render)
        .toList();
  }

  /** A null count leaves the route open. */
  private static void same(Integer pxRuns, Conversation conversation) throws Exception {
    List<String> expected = transcript(fixture.primary(), conversation);
    List<String> runs =
        fixture.pxRunsOf(() -> assertSame(transcript(fixture.px(), conversation), expected));
    if (pxRuns != null) {
      assertThat(runs).as("statements that ran as PX").hasSize(pxRuns);
    }
  }

  /** Shows only the replies around the first difference. */
  private static void assertSame(List<String> actual, List<String> expected) {
    int common = 0;
    while (common < Math.min(actual.size(), expected.size())
        && actual.get(common).equals(expected.get(common))) {
      common++;
    }
    int from = Math.max(0, common - 4);
    assertThat(actual.subList(from, Math.min(actual.size(), common + 3)))
        .isEqualTo(expected.subList(from, Math.min(expected.size(), common + 3)));
  }

  private static List<String> transcript(ServerUrl url, Conversation conversation)
      throws IOException {
    try (RawClient client = RawClient.logIn(url)) {
      client.query("DELETE FROM log");
      var talk = new Talk(client);
      conversation.hold(talk);
      return talk.finish().replies();
    }
  }
}
