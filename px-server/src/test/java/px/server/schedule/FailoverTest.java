package px.server.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import px.server.Coordinator;
import px.server.cluster.LocalCluster;
import px.server.cluster.Ports;
import px.server.config.CoordinatorConfig;
import px.server.config.ServiceRole;
import px.server.config.WorkerConfig;
import px.server.testing.Await;
import px.server.testing.Sql;
import px.server.testing.TestCluster;
import px.server.worker.Worker;

/** The primary dies with a commit that no replica has, and a replica takes its place. */
class FailoverTest {
  private static final String SUM = "SELECT sum(amount) FROM ledger";
  private static final String TIMELINE =
      "CHECKPOINT; SELECT timeline_id FROM pg_control_checkpoint()";
  private static final String FOLLOW =
      """
      SELECT replace(current_setting('primary_conninfo'), '%d', '%d') AS conninfo \\gset
      ALTER SYSTEM SET primary_conninfo = :'conninfo';
      ALTER SYSTEM SET primary_slot_name = '';
      SELECT pg_reload_conf();
      """;

  @Test
  void pxFollowsThePromotedReplicaAndForgetsTheLostCommit() throws Exception {
    try (TestCluster cluster = TestCluster.ownServers(2, Map.of())) {
      LocalCluster local = cluster.local();
      cluster.newDatabase(
          "failover", "CREATE TABLE ledger AS SELECT 1 AS amount FROM generate_series(1, 9000)");
      Files.writeString(local.folder().resolve("shared"), "the secret of the failover test");
      try (Coordinator _ = Coordinator.start(CoordinatorConfig.read(coordinatorFile(cluster)));
          Worker _ = Worker.start(WorkerConfig.read(workerFile(cluster, 1)));
          Worker _ = Worker.start(WorkerConfig.read(workerFile(cluster, 2)));
          Worker _ = Worker.start(WorkerConfig.read(workerFile(cluster, 3)))) {
        awaitPx(cluster, "node2,node3", "9000");

        local.server(3).stop("fast");
        local.server(2).stop("fast");
        cluster.runScript(cluster.px("failover"), "UPDATE ledger SET amount = 2");
        awaitPx(cluster, "node1", "18000");

        local.server(1).stop("immediate");
        local.server(2).start();
        local.server(3).start();
        cluster.runScript(cluster.node(2, "postgres"), "SELECT pg_promote()");
        awaitPx(cluster, "node2", "9000");

        // node3 still follows the old primary, so it must not answer for the new one.
        cluster.runScript(cluster.px("failover"), "UPDATE ledger SET amount = 3");
        awaitPx(cluster, "node2,node3", "27000");

        cluster.runScript(
            cluster.node(3, "postgres"), FOLLOW.formatted(port(local, 1), port(local, 2)));
        cluster.runScript(cluster.node(2, "postgres"), "CHECKPOINT");
        Await.until(
            "a restartpoint on the new timeline",
            () -> cluster.psql(cluster.node(3, "postgres"), TIMELINE, "-Atq").strip().equals("2"));
        awaitPx(cluster, "node3", "27000");
      }
    }
  }

  /** Waits until the sum runs as PX. Whatever answers meanwhile must be right too. */
  private static void awaitPx(TestCluster cluster, String nodes, String sum) {
    Await.until(
        "PX on " + nodes,
        () -> {
          try (Connection connection = cluster.connect("failover");
              var statement = Sql.statement(connection)) {
            Sql.execute(connection, Sql.FORCE_PX + "; SET polar_px_nodes = '" + nodes + "'");
            assertThat(Sql.lines(statement.executeQuery(SUM))).containsExactly(sum);
            return Sql.infos(statement).isEmpty();
          } catch (SQLException _) {
            return false;
          }
        });
  }

  private static Path coordinatorFile(TestCluster cluster) throws Exception {
    LocalCluster local = cluster.local();
    Ports ports = local.ports();
    return Files.write(
        local.folder().resolve("coordinator.conf"),
        List.of(
            "port = " + ports.coordinator(),
            "motion_port = " + ports.motion(),
            "http_port = 0",
            "secret_file = shared",
            "polar_px_scan_unit_size = 8",
            "primary_url = '%s'"
                .formatted(cluster.writable(ServiceRole.COORDINATOR).withPassword()),
            "worker_password = '%s'"
                .formatted(local.url(1, ServiceRole.WORKER).password().orElseThrow())));
  }

  private static Path workerFile(TestCluster cluster, int node) throws Exception {
    LocalCluster local = cluster.local();
    return Files.write(
        local.folder().resolve(node + ".conf"),
        List.of(
            "node_name = node" + node,
            "port = " + local.ports().worker(node),
            "secret_file = shared",
            "coordinator_address = '127.0.0.1:%d'".formatted(local.ports().motion()),
            "server_url = '%s'".formatted(local.url(node, ServiceRole.WORKER).withPassword()),
            "primary_url = '%s'".formatted(cluster.writable(ServiceRole.WORKER).withPassword())));
  }

  private static int port(LocalCluster local, int node) {
    return local.superuserUrl(node).hosts().getFirst().port();
  }
}
