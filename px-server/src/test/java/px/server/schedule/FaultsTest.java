package px.server.schedule;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import px.server.cluster.JavaProcess;
import px.server.cluster.LocalCluster;
import px.server.config.SecretFile;
import px.server.config.ServiceRole;
import px.server.config.WorkerConfig;
import px.server.testing.Await;
import px.server.testing.Signals;
import px.server.testing.Sql;
import px.server.testing.TestCluster;
import px.server.worker.Worker;

/**
 * Nodes die, slow down, lag, come and go. Each test starts when the last one's damage has healed.
 */
class FaultsTest {
  private static final String BOTH = "node2,node3";
  private static final String NO_CACHE = "polar_px_use_cache = off";
  private static final String IMPATIENT = "polar_px_max_replay_wait = '500ms'";

  private static final String LAST_FINDINGS =
      "SELECT findings FROM polar_px_stages WHERE findings IS NOT NULL"
          + " AND query_id = (SELECT max(query_id) FROM polar_px_stages)";

  private static TestCluster cluster;
  private static LocalCluster local;
  private static Ledger ledger;

  @BeforeAll
  static void start() {
    cluster = TestCluster.own(2, Map.of());
    local = cluster.local();
    ledger = Ledger.create(cluster, "faults");
  }

  @AfterAll
  static void stop() {
    cluster.close();
  }

  @BeforeEach
  void everyNodeIsBackAndNothingIsHeld() throws SQLException {
    ledger.awaitNodes(BOTH);
    ledger.awaitNothingHeld(1, 2, 3);
  }

  @Test
  void aKilledWorkerCostsARetryBeforeTheFirstRowAndAnErrorAfterIt() throws Exception {
    ProcessHandle worker = local.processes().worker(3).process().orElseThrow();
    try (Connection early = ledger.connect();
        Connection late = ledger.connect();
        Connection watcher = ledger.connect()) {

      ResultSet rows = Ledger.stall(late);
      assertThat(Ledger.workersInUse(watcher)).containsExactly(3, 3);
      Signals.send("STOP", List.of(worker));
      var waiting = new FutureTask<>(() -> Ledger.nodesOfTotal(early));
      Thread.startVirtualThread(waiting);
      Await.until("both queries to start", () -> Ledger.workersInUse(watcher).contains(6));
      worker.destroyForcibly();

      assertThat(waiting.get()).isEqualTo("node2");
      assertThatThrownBy(() -> LimitsTest.drain(rows))
          .isInstanceOfSatisfying(
              SQLException.class, e -> assertThat(e.getSQLState()).isEqualTo("58000"))
          .hasMessageContaining("It lost node3");
    } finally {
      worker.destroyForcibly();
    }
    ledger.awaitNodes(BOTH);
  }

  @Test
  void aFrozenWorkerIsLeftOut() throws Exception {
    ProcessHandle worker = local.processes().worker(2).process().orElseThrow();
    try (Connection connection = ledger.connect(IMPATIENT)) {
      Signals.send("STOP", List.of(worker));
      assertThat(Ledger.nodesOfTotal(connection)).isEqualTo("node3");
    } finally {
      Signals.send("CONT", List.of(worker));
    }
  }

  @Test
  void aFrozenReplicaIsLeftOut() throws Exception {
    ProcessHandle postmaster = local.server(3).process().orElseThrow();
    List<ProcessHandle> server =
        Stream.concat(Stream.of(postmaster), postmaster.children()).toList();
    try (Connection connection = ledger.connect(IMPATIENT, NO_CACHE)) {
      Signals.send("STOP", server);
      assertThat(Ledger.nodesOfTotal(connection)).isEqualTo("node2");
    } finally {
      Signals.send("CONT", server);
    }
  }

  @Test
  void aLaggingReplicaIsLeftOutAndThenThePrimaryAnswers() throws Exception {
    try (Connection connection = ledger.connect(IMPATIENT, NO_CACHE)) {
      replay(3, "pause");
      Sql.execute(connection, "UPDATE ledger SET amount = amount WHERE id = 1");
      assertThat(Ledger.nodesOfTotal(connection)).isEqualTo("node2");
      replay(2, "pause");
      Sql.execute(connection, "UPDATE ledger SET amount = amount WHERE id = 1");
      assertThat(Sql.fallbackReason(connection, Ledger.TOTAL)).containsAnyOf("behind", "lags");
    } finally {
      replay(2, "resume");
      replay(3, "resume");
    }
  }

  @ParameterizedTest
  @CsvSource({"'count(*), sum(amount)', Replica SQL", "count(DISTINCT id), Partial Seq Scan"})
  void anIdleNodeTakesOverFromOneThatIsHeldUp(String outputs, String operator) throws Exception {
    String sql = "SELECT " + outputs + " FROM ledger";
    try (Connection connection = ledger.connect(NO_CACHE, "polar_px_dop_per_node = 1");
        Connection watcher = cluster.connect(ledger.database())) {
      assertThat(Sql.plan(connection, sql)).contains(operator);
      // A bid that comes before the other node has begun its scan is refused, and not repeated.
      Await.until("node2 to read far more than half", () -> isTakenOver(sql, connection, watcher));
      assertThat(Sql.rows(watcher, LAST_FINDINGS)).anyMatch(text -> text.contains("node3 waited"));
    }
  }

  /** Runs the query while node3's replay is paused for up to two seconds. */
  private static boolean isTakenOver(String sql, Connection connection, Connection watcher)
      throws Exception {
    String farMoreThanHalf =
        "SELECT coalesce(sum(replica_blocks + primary_blocks), 0) > 0.7 *"
            + " pg_relation_size('ledger') / 8192 FROM polar_px_operators JOIN polar_px_queries"
            + " USING (query_id) WHERE state = 'running'";
    var rows = new FutureTask<>(() -> Sql.rowsAsPx(connection, sql));
    boolean taken = false;
    replay(3, "pause");
    try {
      Sql.execute(connection, "UPDATE ledger SET amount = amount WHERE id = 1");
      Thread.startVirtualThread(rows);
      for (int polls = 0; polls < 20 && !taken; polls++) {
        taken = Sql.value(watcher, farMoreThanHalf).equals("t");
        Thread.sleep(100); // Also after the last: a shorter wait is not worth a finding.
      }
    } finally {
      replay(3, "resume");
    }
    assertThat(rows.get()).isEqualTo(Sql.rows(watcher, sql));
    return taken;
  }

  @Test
  void underAutoWorkLeavesALoadedNodeAndComesBack() throws Exception {
    long[] workers = new long[2];
    for (int core = 0; core < 2; core++) {
      workers[core] = local.processes().worker(2 + core).process().orElseThrow().pid();
    }
    Process load = new ProcessBuilder("sh", "-c", "while kill -0 $PPID; do :; done").start();
    try (Connection connection = ledger.connect("polar_px_workers_policy = auto")) {
      assumeTrue(pin(workers[0], "0") && pin(workers[1], "1"), "it takes two cores");
      for (int loaded : List.of(0, 1, 0)) {
        pin(load.pid(), String.valueOf(loaded));
        String other = "node" + (3 - loaded);
        Await.until("work to go to " + other, () -> Ledger.nodesOfTotal(connection).equals(other));
      }
    } finally {
      load.destroy();
      pin(workers[0], "0-1023");
      pin(workers[1], "0-1023");
    }
  }

  @Test
  void aReplicaThatCrashesIsLeftOutUntilItIsBack() throws Exception {
    try (Connection connection = ledger.connect(NO_CACHE)) {
      local.server(2).stop("immediate");
      assertThat(Ledger.nodesOfTotal(connection)).isEqualTo("node3");
      String state = "SELECT state FROM polar_cluster_info WHERE name = 'node2'";
      Await.until("node2 to be offline", () -> Sql.value(connection, state).equals("Offline"));
    } finally {
      local.server(2).start();
    }
    ledger.awaitNodes(BOTH);
  }

  @Test
  void pxResumesAfterThePrimaryRestarts() throws Exception {
    try (Connection connection = ledger.connect()) {
      ResultSet rows = Ledger.stall(connection);
      local.server(1).stop("fast");
      assertThatThrownBy(() -> LimitsTest.drain(rows)).isInstanceOf(SQLException.class);
    } finally {
      local.server(1).start();
    }
    awaitLogins();
    ledger.awaitNodes(BOTH);
    ledger.awaitNothingHeld(1, 2, 3);
  }

  @Test
  void workersDropTheirQueriesAndRejoinWhenTheCoordinatorIsKilled() throws Exception {
    try (Connection connection = ledger.connect(NO_CACHE)) {
      ResultSet rows = Ledger.stall(connection);
      local.processes().coordinator().process().orElseThrow().destroyForcibly();
      assertThatThrownBy(() -> LimitsTest.drain(rows)).isInstanceOf(SQLException.class);
    }
    awaitLogins();
    ledger.awaitNodes(BOTH);
    ledger.awaitNothingHeld(1, 2, 3);
  }

  @Test
  void aReplicaJoinsAndLeavesUnderLoadAndNoQueryFails() throws Exception {
    var done = new AtomicBoolean();
    var load =
        new FutureTask<>(() -> {
          List<String> nodes = new ArrayList<>();
          try (Connection connection = ledger.connect(NO_CACHE)) {
            while (!done.get()) {
              nodes.add(Ledger.nodesOfTotal(connection));
              Thread.sleep(20);
            }
          }
          return nodes;
        });
    Thread.startVirtualThread(load);
    try {
      String added = local.addReplica();
      ledger.awaitNodes(BOTH + "," + added);
      local.removeReplica(added);
      ledger.awaitNodes(BOTH);
    } finally {
      done.set(true);
    }
    assertThat(load.get()).isNotEmpty().allMatch(nodes -> nodes.startsWith(BOTH));
  }

  @Test
  void aWorkerWithoutTheSecretCannotJoin() throws Exception {
    Path secret = Files.writeString(local.folder().resolve("other"), "not this cluster's secret");
    JavaProcess model = local.processes().worker(2);
    WorkerConfig like = WorkerConfig.read(model.configFile());
    var config =
        new WorkerConfig(
            Optional.of("stranger"),
            local.url(2, ServiceRole.WORKER),
            like.primary(),
            like.coordinator(),
            new SecretFile(secret),
            like.listenAddress(),
            0,
            0,
            like.queryMemoryBytes(),
            like.tempFolder());
    try (Worker _ = Worker.start(config);
        Connection connection = ledger.connect()) {
      Path log = local.processes().coordinator().log();
      Await.until("a refusal", () -> Files.readString(log).contains("the same cluster secret"));
      assertThat(Sql.rows(connection, "SELECT name FROM polar_cluster_info"))
          .containsExactly("node1", "node2", "node3");
    }
  }

  private static void awaitLogins() {
    Await.until(
        "logins", () -> cluster.psql(cluster.px("faults"), "SELECT 42", "-At").equals("42\n"));
  }

  private static void replay(int node, String action) throws SQLException {
    try (Connection replica = cluster.connectNode(node, "postgres")) {
      Sql.execute(replica, "SELECT pg_wal_replay_%s()".formatted(action));
      String state = "SELECT pg_get_wal_replay_pause_state()";
      Await.until("replay to obey", () -> !Sql.value(replica, state).equals("pause requested"));
    }
  }

  private static boolean pin(long pid, String cores) {
    var taskset = new ProcessBuilder("taskset", "-apc", cores, String.valueOf(pid));
    return TestCluster.run(taskset, "").status() == 0;
  }
}
