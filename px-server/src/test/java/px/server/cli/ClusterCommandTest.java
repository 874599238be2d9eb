package px.server.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import px.server.cluster.LocalCluster;
import px.server.cluster.Ports;
import px.server.testing.Await;
import px.server.testing.Sql;
import px.server.testing.TestCluster;
import px.server.testing.TestCluster.Ended;

class ClusterCommandTest {
  /**
   * Only its owner may enter it, so as root this also tests a folder that PostgreSQL cannot reach.
   */
  @TempDir Path parent;

  private final int port = Ports.free().coordinator();

  private Path folder() {
    return parent.resolve("it's a cluster");
  }

  private Ended cluster(String command, String... more) {
    var words = new ArrayList<>(List.of("cluster", command, "--dir", folder().toString()));
    words.addAll(List.of(more));
    return Px.run(words.toArray(String[]::new));
  }

  private String succeeds(String command, String... more) {
    Ended ended = cluster(command, more);
    assertThat(ended.status()).as(ended.output()).isZero();
    return ended.output();
  }

  private Connection connect() throws IOException, SQLException {
    return TestCluster.connect(LocalCluster.open(folder()).coordinatorUrl(), Map.of());
  }

  @AfterEach
  void stop() throws IOException, InterruptedException {
    LocalCluster.destroy(folder());
  }

  @Test
  void aClusterStartsHealsGrowsShrinksAndRestarts() throws Exception {
    succeeds(
        "start",
        "--port=" + port,
        "--replicas=1",
        "--set=fsync=off",
        "--set=work_mem=5MB",
        "--set=polar_px_dop_per_node=2");
    assertThat(succeeds("env")).contains("export PGPORT=" + port + "\n", "export PGPASSWORD=");
    assertThat(succeeds("status").replaceAll("(?m) [0-9]+$", "").lines())
        .containsExactly(
            "coordinator coordinator " + port,
            "node1 primary " + (port + 1),
            "node1 worker " + (port + 10),
            "node2 replica " + (port + 2),
            "node2 worker " + (port + 11));
    try (Connection session = connect()) {
      Sql.execute(session, "CREATE TABLE t AS SELECT generate_series(1, 1000) AS id");
      Sql.execute(
          session, "ALTER DATABASE postgres SET polar_enable_px = on; SET polar_enable_px = on");
      assertThat(succeeds("add-replica")).isEqualTo("node3\n");
      assertThat(Sql.plan(session, "TABLE t")).contains("PX Coordinator 4:1");
      succeeds("remove-replica", "node2");
      assertThat(Sql.rows(session, "SELECT slot_name FROM pg_replication_slots"))
          .containsExactly("replica2");
      assertThat(Sql.plan(session, "TABLE t")).contains("PX Coordinator 2:1");

      var worker = LocalCluster.open(folder()).processes().worker(3);
      ProcessHandle first = worker.process().orElseThrow();
      first.destroyForcibly();
      Await.until("a new worker", () -> worker.process().filter(p -> !p.equals(first)).isPresent());
    }
    succeeds("stop");
    assertThat(cluster("status").output().lines()).hasSize(5).allMatch(line -> line.endsWith(" -"));
    assertThat(cluster("start", "--set=wrok_mem=1MB").output())
        .contains("unrecognized configuration parameter \"wrok_mem\"");
    succeeds("start");
    try (Connection session = connect()) {
      assertThat(Sql.rowsAsPx(session, "SELECT count(*) FROM t")).containsExactly("1000");
      assertThat(Sql.plan(session, "TABLE t")).contains("PX Coordinator 2:1");
      assertThat(Sql.value(session, "SHOW work_mem")).isEqualTo("5MB");
    }
  }

  @Test
  void mistakesGetOneMessageAndDestroyNothing() throws IOException {
    assertThat(cluster("stop").output()).contains("holds no cluster");
    assertThat(cluster("start", "--replicas=8").output()).contains("0 to 7 replicas");
    assertThat(cluster("start", "--pg-bin=" + parent).output())
        .contains("does not hold PostgreSQL's");
    assertThat(cluster("start", "--set=polar_typo=1").output()).contains("\"polar_typo\"");
    assertThat(cluster("start", "--set=polar_enable_px=2").output()).contains("Boolean");
    try (var _ = new ServerSocket(port, 1, InetAddress.ofLiteral(Ports.HOST))) {
      assertThat(cluster("start", "--port=" + port).output()).contains("port " + port, "in use");
    }
    assertThat(folder().resolve("node1")).doesNotExist();

    Path mine =
        Files.writeString(Files.createDirectories(parent.resolve("mine")).resolve("node1"), "x");
    Ended ended = Px.run("cluster", "start", "--dir", mine.getParent().toString());
    assertThat(ended)
        .isEqualTo(
            new Ended(
                1,
                "px: \""
                    + mine.getParent()
                    + "\" is not empty and holds no cluster; choose another --dir\n"));
    assertThat(mine).hasContent("x");
    Files.writeString(mine.resolveSibling("cluster.conf"), "format_version = 2");
    assertThat(Px.run("cluster", "status", "--dir", mine.getParent().toString()).output())
        .contains("reads only format_version 1");
  }
}
