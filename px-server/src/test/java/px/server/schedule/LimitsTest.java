package px.server.schedule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.postgresql.PGConnection;
import org.postgresql.util.PSQLException;
import px.server.testing.Await;
import px.server.testing.Sql;
import px.server.testing.TestCluster;

/** The worker limit, the queue and the lock timeout, on a real cluster. */
class LimitsTest {
  private static final String AUTO = "polar_px_workers_policy = auto";
  private static final int CLIENTS = 50;

  private static Ledger ledger;
  private final ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();

  @BeforeAll
  static void create() {
    ledger = Ledger.create(TestCluster.shared(), "limits");
  }

  @AfterEach
  void nothingIsLeftBehind() throws SQLException {
    threads.shutdownNow();
    ledger.awaitNothingHeld(1, 2, 3);
  }

  @Test
  void aQueryThatDoesNotFitOnOneNodeTakesNothingOnTheOther() throws SQLException {
    try (Connection holder =
            ledger.connect("polar_px_nodes = node3", "polar_px_dop_per_node = 28");
        Connection other = ledger.connect()) {
      Ledger.stall(holder);
      assertThatThrownBy(() -> Sql.rows(other, Ledger.TOTAL))
          .isInstanceOfSatisfying(
              SQLException.class, e -> assertThat(e.getSQLState()).isEqualTo("53400"))
          .hasMessage("ERROR: over px max workers, already 28 workers, max 30 workers");
      assertThat(Ledger.workersInUse(other)).containsExactly(0, 28);

      Sql.execute(other, "RESET polar_px_min_pg_plan_cost");
      assertThat(Sql.fallbackReason(other, Ledger.TOTAL)).contains("polar_px_max_workers_number");
    }
  }

  @Test
  void workersAreFreeByTheTimeAQueryEnds() throws SQLException {
    try (Connection connection = ledger.connect("polar_px_dop_per_node = 30")) {
      for (int round = 0; round < 5; round++) {
        assertThat(Sql.rowsAsPx(connection, Ledger.TOTAL)).containsExactly(Ledger.RIGHT_TOTAL);
        assertThat(Sql.rowsAsPx(connection, Ledger.FLOOD + " LIMIT 3")).hasSize(3);
        assertThatThrownBy(() -> Sql.rows(connection, "SELECT 1 / (id - 9) FROM ledger"))
            .hasMessageContaining("division by zero");
      }
    }
  }

  @Test
  void fiftyClientsThatCancelAndDisconnectNeverExceedTheLimit() throws Exception {
    Map<String, Integer> outcomes = new ConcurrentHashMap<>();
    List<Future<?>> clients = clients(seed -> () -> misbehave(new Random(seed), outcomes));
    int most = 0;
    try (Connection watcher = ledger.cluster().connect(ledger.database())) {
      while (!clients.stream().allMatch(Future::isDone)) {
        most = Ledger.workersInUse(watcher).stream().reduce(most, Math::max);
        Thread.sleep(10);
      }
    }
    for (Future<?> client : clients) {
      client.get();
    }
    assertThat(most).isBetween(3, 30);
    assertThat(outcomes).containsKeys("53400", "57014", "disconnected");
  }

  @Test
  void underAutoFiftyClientsQueueAndNoneGetsTheLimitError() throws Exception {
    List<String> fallbacks = new CopyOnWriteArrayList<>();
    String[] settings = {
      AUTO, "polar_px_max_workers_number = 2", "polar_px_max_queuing_time = '1min'"
    };
    for (Future<?> client :
        clients(_ ->
            () -> {
              try (Connection connection = ledger.connect(settings);
                  Statement statement = Sql.statement(connection)) {
                assertThat(Sql.lines(statement.executeQuery(Ledger.TOTAL)))
                    .containsExactly(Ledger.RIGHT_TOTAL);
                fallbacks.addAll(Sql.infos(statement));
              }
            })) {
      client.get();
    }
    // On a busy machine, fifty new service connections may not all open in time.
    assertThat(fallbacks).hasSizeLessThan(CLIENTS).allMatch(why -> why.contains("connections"));
  }

  @Test
  void underAutoAQueryThatQueuesTooLongRunsOnThePrimary() throws SQLException {
    try (Connection holder = ledger.connect("polar_px_dop_per_node = 30");
        Connection waiter = ledger.connect(AUTO)) {
      Ledger.stall(holder);
      assertThat(Sql.fallbackReason(waiter, Ledger.TOTAL)).contains("polar_px_max_queuing_time");
    }
  }

  @Test
  void aQueuedQueryCanBeCanceled() throws SQLException {
    try (Connection holder = ledger.connect("polar_px_dop_per_node = 30");
        Connection waiter = ledger.connect(AUTO, "polar_px_max_queuing_time = '1h'")) {
      Ledger.stall(holder);
      Sql.execute(waiter, "SET statement_timeout = 300");
      assertThatThrownBy(() -> Sql.rows(waiter, Ledger.TOTAL))
          .hasMessageContaining("statement timeout");
    }
  }

  @Test
  void aLockRequestOnThePrimaryEndsAQueryThatComputes() throws Exception {
    try (Connection reader = ledger.connect("polar_px_wait_lock_timeout = 200");
        Connection watcher = ledger.connect()) {
      Future<List<String>> query = threads.submit(() -> Sql.rows(reader, Ledger.GRIND));
      Await.until("the query to start", () -> Ledger.workersInUse(watcher).contains(3));
      lockOnThePrimary();
      assertThatThrownBy(query::get).cause().satisfies(LimitsTest::isLockTimeout);
      assertThat(Sql.rowsAsPx(reader, Ledger.TOTAL)).containsExactly(Ledger.RIGHT_TOTAL);
    }
  }

  @Test
  void aLockRequestEndsAQueryWhosePortalIsSuspended() throws Exception {
    try (Connection reader = ledger.connect("polar_px_wait_lock_timeout = 200")) {
      ResultSet rows = Ledger.stall(reader);
      lockOnThePrimary();
      assertThatThrownBy(() -> drain(rows)).satisfies(LimitsTest::isLockTimeout);
    }
  }

  @Test
  void buildingAnIndexConcurrentlyEndsAQueryWhoseSnapshotItWaitsFor() throws Exception {
    try (Connection reader = ledger.connect("polar_px_wait_lock_timeout = 200");
        Connection direct = ledger.cluster().connectPrimary(ledger.database())) {
      ResultSet rows = Ledger.stall(reader);
      Sql.execute(direct, "CREATE TABLE other (id int)");
      Sql.execute(direct, "CREATE INDEX CONCURRENTLY ON other (id)");
      assertThatThrownBy(() -> drain(rows)).satisfies(LimitsTest::isLockTimeout);
    }
  }

  @Test
  void theWaitersTimeoutCountsIfItIsLower() throws Exception {
    try (Connection reader = ledger.connect();
        Connection waiter = ledger.connect("polar_px_wait_lock_timeout = 200")) {
      ResultSet rows = Ledger.stall(reader);
      Sql.execute(waiter, "BEGIN; LOCK ledger; COMMIT");
      assertThatThrownBy(() -> drain(rows)).satisfies(LimitsTest::isLockTimeout);
    }
  }

  @Test
  void aQueryThatBlocksNobodyOutlivesTheLockTimeout() throws Exception {
    try (Connection reader = ledger.connect("polar_px_wait_lock_timeout = 1")) {
      ResultSet rows = Ledger.stall(reader);
      Thread.sleep(400);
      for (int row = 0; row < 5000; row++) {
        assertThat(rows.next()).isTrue();
      }
    }
  }

  private interface Client {
    void run() throws Exception;
  }

  private List<Future<?>> clients(IntFunction<Client> client) {
    List<Future<?>> futures = new ArrayList<>();
    IntStream.range(0, CLIENTS)
        .mapToObj(client)
        .forEach(each ->
            futures.add(
                threads.submit(() -> {
                  each.run();
                  return null;
                })));
    return futures;
  }

  private void misbehave(Random random, Map<String, Integer> outcomes) throws Exception {
    for (int round = 0; round < 3; round++) {
      String outcome = "finished";
      try (Connection connection = ledger.connect()) {
        switch (random.nextInt(3)) {
          case 0 -> assertThat(Sql.value(connection, Ledger.TOTAL)).isEqualTo(Ledger.RIGHT_TOTAL);
          case 1 -> cancelSoon(connection, random.nextInt(200));
          default -> {
            Ledger.stallOnEitherRoute(connection);
            Thread.sleep(random.nextInt(200));
            connection.abort(Runnable::run);
            outcome = "disconnected";
          }
        }
      } catch (SQLException e) {
        assertThat(e.getSQLState()).as(e.getMessage()).isIn("53400", "57014");
        outcome = e.getSQLState();
      }
      outcomes.merge(outcome, 1, Integer::sum);
    }
  }

  /** A cancel that comes before the statement does nothing, so it keeps on canceling. */
  private void cancelSoon(Connection connection, int millis) throws Exception {
    try (Statement statement = Sql.statement(connection)) {
      Future<?> canceler =
          threads.submit(() -> {
            while (true) {
              TimeUnit.MILLISECONDS.sleep(50 + millis);
              connection.unwrap(PGConnection.class).cancelQuery();
            }
          });
      try {
        statement.execute(Ledger.GRIND);
      } finally {
        canceler.cancel(true);
      }
    }
  }

  private static void lockOnThePrimary() throws SQLException {
    try (Connection direct = ledger.cluster().connectPrimary(ledger.database())) {
      Sql.execute(direct, "BEGIN; LOCK ledger; COMMIT");
    }
  }

  static void drain(ResultSet rows) throws SQLException {
    while (rows.next()) {
      rows.getInt(1);
    }
  }

  private static void isLockTimeout(Throwable thrown) {
    var error = ((PSQLException) thrown).getServerErrorMessage();
    assertThat(error.getSQLState()).isEqualTo("40001");
    assertThat(error.getMessage()).isEqualTo("canceling statement due to conflict with recovery");
    assertThat(error.getDetail()).isEqualTo("User was holding a relation lock for too long.");
    assertThat(error.getHint()).contains("polar_px_wait_lock_timeout");
  }
}
