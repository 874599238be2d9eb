package px.server.consistency;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Throwables;
import java.net.SocketTimeoutException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import px.server.config.ServerUrl;
import px.server.testing.Await;
import px.server.testing.Sql;
import px.server.testing.TestCluster;

/**
 * PX scans and joins beside writers, DDL and a lagging replica, and optionally faults. It is short
 * by default; {@code scripts/stress} sets the properties for a long run.
 */
class StressTest {
  private static final String DATABASE = "stress";
  private static final int READERS = 6;
  private static final int QUERIES = Integer.getInteger("px.stress.queries", 200);
  private static final Duration TIME_LIMIT =
      Duration.ofSeconds(Long.getLong("px.stress.seconds", 120));
  private static final long SEED = Long.getLong("px.stress.seed", 1);
  private static final boolean FAULTS = Boolean.getBoolean("px.stress.faults");

  /** A statement that takes this long has hung. */
  private static final Map<String, String> PATIENCE = Map.of("socketTimeout", "60");

  /** DDL and the sessions that it crosses can deadlock in PostgreSQL itself. */
  private static final String DEADLOCK = "40P01";

  private interface Step {
    void run(Connection connection) throws Exception;
  }

  private final CheckedReader.Tally tally = new CheckedReader.Tally();
  private final Map<String, Integer> errors = new ConcurrentHashMap<>();
  private final List<String> hung = new CopyOnWriteArrayList<>();

  /** For each fault, the milliseconds from its end until a query ran as PX. */
  private final Map<Faults.Kind, LongSummaryStatistics> faults = new EnumMap<>(Faults.Kind.class);

  private long deadline;

  @Test
  void noAnswerIsWrong() throws Exception {
    if (FAULTS) {
      try (TestCluster cluster = TestCluster.own(2, Map.of("polar_px_max_replay_wait", "1s"))) {
        stress(cluster);
      }
    } else {
      stress(TestCluster.shared());
      assertThat(errors).isEmpty();
      assertThat(tally.asPx.get())
          .as("queries that ran as PX")
          .isGreaterThanOrEqualTo(tally.checked.get() * 9 / 10);
      assertThat(tally.blocks.cachedShare())
          .as("share of blocks from the cache")
          .isGreaterThan(0.5);
    }
  }

  private void stress(TestCluster cluster) throws Exception {
    cluster.newDatabase(DATABASE, Bank.SCHEMA);
    try (Connection px = cluster.connect(DATABASE)) {
      Sql.execute(px, "SELECT polar_px_prewarm()");
    }
    deadline = System.nanoTime() + TIME_LIMIT.toNanos();
    ServerUrl primary = cluster.primary(DATABASE);
    List<Callable<Boolean>> sessions = new ArrayList<>();
    List<WriteMix> writers = List.of(new WriteMix(SEED * 10), new WriteMix(SEED * 10 + 1));
    for (WriteMix writer : writers) {
      sessions.add(() -> repeat(primary, writer::recover, paced(writer::changeRows, 0.5)));
    }
    sessions.add(
        () -> repeat(primary, _ -> {}, paced(new WriteMix(SEED * 10 + 2)::changeTables, 30)));
    for (int i = 0; i < READERS; i++) {
      CheckedReader reader = new CheckedReader(SEED * 10 + i, tally);
      sessions.add(
          () -> repeat(cluster.px(DATABASE), px -> Sql.execute(px, Sql.FORCE_PX), reader::read));
    }
    sessions.add(() -> causeFaults(new Faults(cluster, SEED)));
    try (ExecutorService threads = Executors.newCachedThreadPool()) {
      for (Future<Boolean> session : threads.invokeAll(sessions)) {
        session.get();
      }
    } finally {
      report();
    }
    assertThat(tally.wrong).as("wrong answers").isEmpty();
    assertThat(hung).as("hung statements").isEmpty();
    assertThat(tally.asPx.get()).isPositive();
    try (Connection connection = cluster.connectPrimary(DATABASE)) {
      for (WriteMix writer : writers) {
        writer.recover(connection);
      }
    }
    checkAftermath(cluster);
  }

  private boolean running() {
    return tally.checked.get() < QUERIES && tally.wrong.isEmpty() && System.nanoTime() < deadline;
  }

  /** Keeps a step in proportion to the queries, so that the mix is the same on a slow machine. */
  private Step paced(Step step, double queriesPerStep) {
    AtomicInteger steps = new AtomicInteger();
    return connection -> {
      if (steps.get() * queriesPerStep < tally.checked.get()) {
        steps.incrementAndGet();
        step.run(connection);
      } else {
        Thread.sleep(2);
      }
    };
  }

  /** Runs the step over and over, on a new connection after each error. */
  private boolean repeat(ServerUrl url, Step setUp, Step step) throws Exception {
    while (running()) {
      try (Connection connection = TestCluster.connect(url, PATIENCE)) {
        setUp.run(connection);
        while (running()) {
          step.run(connection);
        }
      } catch (SQLException e) {
        if (Throwables.getRootCause(e) instanceof SocketTimeoutException) {
          hung.add(url + ": " + e);
        } else if (!DEADLOCK.equals(e.getSQLState())) {
          errors.merge(
              e.getSQLState() + " " + e.getMessage().lines().findFirst().orElse(""),
              1,
              Integer::sum);
        }
        Thread.sleep(100);
      }
    }
    return true;
  }

  private boolean causeFaults(Faults cause) throws Exception {
    List<Faults.Kind> kinds =
        new ArrayList<>(FAULTS ? List.of(Faults.Kind.values()) : List.of(Faults.Kind.LAG_REPLICA));
    Random random = new Random(SEED);
    while (running()) {
      Collections.shuffle(kinds, random);
      for (Faults.Kind kind : kinds) {
        int before = tally.asPx.get();
        Thread.sleep(FAULTS ? random.nextInt(1000, 4000) : 1000);
        awaitPx(before + 20);
        if (running()) {
          cause.cause(kind, Duration.ofMillis(FAULTS ? random.nextInt(500, 4000) : 100));
          long over = System.nanoTime();
          awaitPx(tally.asPx.get() + READERS);
          faults
              .computeIfAbsent(kind, _ -> new LongSummaryStatistics())
              .accept(Duration.ofNanos(System.nanoTime() - over).toMillis());
        }
      }
    }
    return true;
  }

  private void awaitPx(int queries) {
    Await.until("PX to run again", () -> !running() || tally.asPx.get() > queries);
  }

  /**
   * The replicas equal the primary, px holds nothing on any server, and PX runs on every node
   * again.
   */
  private static void checkAftermath(TestCluster cluster) throws SQLException {
    String contents =
        "SELECT sum(balance), md5(string_agg(a::text, '' ORDER BY id)), (SELECT sum(amount) FROM"
            + " ledger) FROM accounts a";
    String held =
        "SELECT query FROM pg_stat_activity WHERE datname = current_database() AND usename LIKE"
            + " 'px%' AND state <> 'idle'";
    try (Connection primary = cluster.connectPrimary(DATABASE)) {
      String expected = Sql.value(primary, contents);
      assertThat(expected).startsWith(Bank.TOTAL + "|");
      for (int node = 1; node <= 3; node++) {
        try (Connection server = cluster.connectNode(node, DATABASE)) {
          Await.until(
              "node" + node + " to equal the primary",
              () -> Sql.value(server, contents).equals(expected));
          Await.until("px to let go of node" + node, () -> Sql.rows(server, held).isEmpty());
        }
      }
    }
    Await.until("PX on both replicas", () -> runsOnBothReplicas(cluster));
  }

  private static boolean runsOnBothReplicas(TestCluster cluster) {
    try (Connection px = cluster.connect(DATABASE)) {
      return Sql.rows(px, "/*+ PX() */ EXPLAIN ANALYZE " + Bank.SUM)
          .toString()
          .contains("PX Coordinator 6:1");
    } catch (SQLException _) {
      return false;
    }
  }

  private void report() {
    System.out.printf(
        "stress, seed %d: %d queries checked, %d wrong, %d hung, %d as PX, %.0f%% of blocks from"
            + " the cache%n",
        SEED,
        tally.checked.get(),
        tally.wrong.size(),
        hung.size(),
        tally.asPx.get(),
        100 * tally.blocks.cachedShare());
    faults.forEach((kind, recovery) ->
        System.out.printf(
            "%6d faults: %s, PX again after %.0f ms on average and %d ms at most%n",
            recovery.getCount(), kind, recovery.getAverage(), recovery.getMax()));
    new TreeMap<>(tally.fallbacks)
        .forEach((reason, count) -> System.out.printf("%6d fallbacks: %s%n", count, reason));
    new TreeMap<>(errors)
        .forEach((error, count) -> System.out.printf("%6d errors: %s%n", count, error));
  }
}
