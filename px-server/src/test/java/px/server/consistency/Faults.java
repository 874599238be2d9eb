package px.server.consistency;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import px.server.cluster.PostgresServer;
import px.server.testing.Signals;
import px.server.testing.Sql;
import px.server.testing.TestCluster;
import px.server.testing.Unchecked;

/** Breaks one part of a cluster that the test started, and lets it come back. */
final class Faults {
  /** What can go wrong. */
  enum Kind {
    LAG_REPLICA,
    KILL_WORKER,
    FREEZE_WORKER,
    KILL_REPLICA,
    FREEZE_REPLICA,
    CUT_WAL_STREAM,
    RESTART_PRIMARY,
    KILL_COORDINATOR
  }

  private final TestCluster cluster;
  private final Random random;

  Faults(TestCluster cluster, long seed) {
    this.cluster = cluster;
    this.random = new Random(seed);
  }

  /** Returns when the fault is over, though a killed px process may still be starting again. */
  void cause(Kind kind, Duration length) throws Exception {
    int node = random.nextInt(2, 4);
    Unchecked.Action fault =
        switch (kind) {
          case LAG_REPLICA ->
              () -> {
                execute(node, "SELECT pg_wal_replay_pause()");
                Thread.sleep(length);
                execute(node, "SELECT pg_wal_replay_resume()");
              };
          case KILL_WORKER ->
              () ->
                  cluster
                      .local()
                      .processes()
                      .worker(node)
                      .process()
                      .ifPresent(ProcessHandle::destroyForcibly);
          case FREEZE_WORKER ->
              () -> freeze(cluster.local().processes().worker(node).process(), length);
          case KILL_REPLICA -> () -> restart(cluster.local().server(node), "immediate", length);
          case FREEZE_REPLICA -> () -> freeze(cluster.local().server(node).process(), length);
          case CUT_WAL_STREAM ->
              () ->
                  execute(
                      1,
                      "SELECT pg_terminate_backend(pid) FROM pg_stat_replication WHERE"
                          + " application_name = 'px change map'");
          case RESTART_PRIMARY ->
              () ->
                  restart(
                      cluster.local().server(1),
                      random.nextBoolean() ? "fast" : "immediate",
                      Duration.ZERO);
          case KILL_COORDINATOR ->
              () ->
                  cluster
                      .local()
                      .processes()
                      .coordinator()
                      .process()
                      .ifPresent(ProcessHandle::destroyForcibly);
        };
    fault.run();
  }

  private static void restart(PostgresServer server, String mode, Duration length)
      throws Exception {
    server.stop(mode);
    Thread.sleep(length);
    server.start();
  }

  private static void freeze(Optional<ProcessHandle> process, Duration length)
      throws InterruptedException {
    List<ProcessHandle> family =
        process.stream().flatMap(p -> Stream.concat(Stream.of(p), p.descendants())).toList();

    Signals.send("STOP", family);
    try {
      Thread.sleep(length);
    } finally {
      Signals.send("CONT", family);
    }
  }

  private void execute(int node, String sql) throws SQLException {
    try (Connection connection = cluster.connectNode(node, "postgres")) {
      Sql.execute(connection, sql);
    }
  }
}
