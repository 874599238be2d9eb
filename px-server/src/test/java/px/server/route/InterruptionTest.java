package px.server.route;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static px.server.route.Fixture.ENDLESS;
import static px.server.route.Fixture.TORRENT;

import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import px.server.testing.Await;
import px.server.testing.Sql;
import px.server.wire.Messages;
import px.server.wire.RawClient;
import px.server.wire.Reply;

/** Every way in which a PX query ends early, and what that leaves of the client's transaction. */
class InterruptionTest {
  private static final String CANCELED = "E ERROR 57014 canceling statement due to user request";
  private static final String TIMED_OUT =
      "E ERROR 57014 canceling statement due to statement timeout";
  private static final String CONFLICT =
      "E ERROR 40001 canceling statement due to conflict with recovery";

  private static Fixture fixture;

  @BeforeAll
  static void createDatabase() throws SQLException {
    fixture = new Fixture("door_interruption");
  }

  @AfterAll
  static void disconnect() throws SQLException {
    fixture.close();
  }

  @AfterEach
  void workersComeBack() {
    fixture.awaitWorkers(false);
  }

  @Test
  void cancelStopsTheWorkersAndAbortsTheTransaction() throws Exception {
    try (RawClient client = fixture.raw()) {
      client.query("BEGIN");
      start(client, ENDLESS);
      assertThat(fixture.ask("SELECT query FROM pg_stat_activity WHERE pid = " + client.pid()))
          .contains(ENDLESS);
      client.cancel(client.cancelKey());
      assertThat(client.until(Reply.READY, 1)).containsExactly(CANCELED, "Z E");
      assertThat(locksOf(client)).isEqualTo("0");
      client.query("INSERT INTO log VALUES (1)");
      assertThat(client.query("COMMIT")).contains("C ROLLBACK");
    }
  }

  @Test
  void cancelNeedsTheRightKeyAndNeverHitsTheNextQuery() throws Exception {
    try (RawClient client = fixture.raw()) {
      start(client, ENDLESS);
      byte[] wrong = client.cancelKey().clone();
      wrong[wrong.length - 1]++;
      client.cancel(wrong);
      assertThat(locksOf(client)).isNotEqualTo("0");
      client.cancel(client.cancelKey());
      assertThat(client.until(Reply.READY, 1)).contains(CANCELED);
      for (int i = 0; i < 10; i++) {
        client.send(query(i % 2 == 0 ? "SELECT 1" : "SELECT count(*) FROM t"));
        client.cancel(client.cancelKey());
        client.until(Reply.READY, 1);
        assertThat(client.query("SELECT count(*) FROM t")).contains("D 5000");
      }
    }
  }

  @Test
  void cancelReachesAQueryThatWaitsForALock() throws Exception {
    try (RawClient client = fixture.raw();
        Connection holder = fixture.cluster.connectPrimary(fixture.database)) {
      Sql.execute(holder, "BEGIN; LOCK log");
      client.send(query("SELECT count(*) FROM log"));
      String waits = "SELECT count(*) FROM pg_locks WHERE NOT granted AND pid = " + client.pid();
      Await.until("the query to wait", () -> fixture.ask(waits).equals("1"));
      client.cancel(client.cancelKey());
      assertThat(client.until(Reply.READY, 1).getFirst()).startsWith(CANCELED);
    }
  }

  @Test
  void statementsSentJustBeforeLeavingStillRun() throws Exception {
    fixture.execute("CREATE TABLE parting (n int)");
    for (int i = 0; i < 20; i++) {
      try (RawClient client = fixture.raw()) {
        client.send(query("INSERT INTO parting VALUES (1)"));
      }
    }
    Await.until("every insert", () -> fixture.ask("SELECT count(*) FROM parting").equals("20"));
  }

  @Test
  void statementTimeoutApplies() throws Exception {
    try (RawClient client = fixture.raw()) {
      client.query("SELECT count(*) FROM t");
      client.query("SET statement_timeout = 300");
      assertThat(client.query(ENDLESS)).containsExactly(TIMED_OUT, "Z I");
      assertThat(new Talk(client).run(ENDLESS).run("SELECT 1").sync().finish().replies())
          .endsWith(TIMED_OUT, "Z I");
      assertThat(client.query("SET LOCAL application_name = lost; " + ENDLESS))
          .containsExactly("C SET", TIMED_OUT, "Z I");
    }
  }

  @Test
  void idleTimeoutsDoNotRunDuringAQuery() throws Exception {
    try (RawClient client = fixture.raw()) {
      client.query("SET idle_in_transaction_session_timeout = 500; SET statement_timeout = 1000");
      assertThat(client.query(ENDLESS)).containsExactly(TIMED_OUT, "Z I");
    }
  }

  @Test
  void disconnectionStopsTheQuery() throws Exception {
    for (String sql : List.of(ENDLESS, TORRENT)) {
      try (RawClient client = fixture.raw()) {
        start(client, sql);
      }
      fixture.awaitWorkers(false);
    }
  }

  @Test
  void terminatingTheBackendEndsTheQuery() throws Exception {
    try (RawClient client = fixture.raw()) {
      start(client, ENDLESS);
      fixture.ask("SELECT pg_terminate_backend(%d)".formatted(client.pid()));
      assertThat(client.untilClosed())
          .containsExactly("E FATAL 57P01 terminating connection due to administrator command");
    }
  }

  @Test
  void lockTimeoutFreesTheLocksOfAClientThatHasStoppedReading() throws Exception {
    try (RawClient client = fixture.raw()) {
      client.query("SET polar_px_wait_lock_timeout = 100; BEGIN");
      client.send(query(TORRENT));
      client.until(Reply.DATA_ROW, 1);
      lockAgainstReaders();
      assertThat(client.until(Reply.ERROR, 1).getLast()).startsWith(CONFLICT);
      assertThat(client.until(Reply.READY, 1)).containsExactly("Z E");
    }
  }

  @Test
  void lockTimeoutAbortsASuspendedPortalAndItsCommitFails() throws Exception {
    try (RawClient client = fixture.raw()) {
      client.query("SET polar_px_wait_lock_timeout = 100; BEGIN");
      new Talk(client)
          .parse("", TORRENT)
          .bind("p", "")
          .execute("p", 10)
          .sync()
          .query("INSERT INTO log VALUES (2)")
          .finish();
      lockAgainstReaders();
      assertThat(client.query("COMMIT").getFirst()).startsWith(CONFLICT);
      assertThat(client.query("ROLLBACK")).containsExactly("C ROLLBACK", "Z I");
      assertThat(client.query("SELECT count(*) FROM log")).contains("D 0");
    }
  }

  @Test
  void waitersOwnLockTimeoutCounts() throws Exception {
    try (RawClient client = fixture.raw();
        RawClient waiter = fixture.raw()) {
      start(client, ENDLESS);
      waiter.query("SET polar_px_wait_lock_timeout = 100");
      assertThat(waiter.query("BEGIN; LOCK t; END")).contains("C LOCK TABLE");
      assertThat(client.until(Reply.READY, 1).getFirst()).startsWith(CONFLICT);
    }
  }

  private static void lockAgainstReaders() throws SQLException {
    try (Connection ddl = fixture.cluster.connectPrimary(fixture.database)) {
      Sql.execute(ddl, "BEGIN; LOCK t; END");
    }
  }

  private static String locksOf(RawClient client) throws SQLException {
    return fixture.ask(
        "SELECT count(*) FROM pg_locks WHERE relation = 't'::regclass AND pid = " + client.pid());
  }

  private static void start(RawClient client, String sql) throws IOException {
    client.send(query(sql));
    fixture.awaitWorkers(true);
  }

  private static Messages query(String sql) {
    return new Messages().query(sql.getBytes(UTF_8));
  }
}
