package px.server.security;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import px.server.cluster.LocalCluster;
import px.server.config.CoordinatorConfig;
import px.server.config.WorkerConfig;
import px.server.testing.Await;
import px.server.testing.Sql;
import px.server.testing.TestCluster;
import px.server.worker.Worker;

class SecretsTest {
  private static final TestCluster CLUSTER = TestCluster.shared();
  private static final LocalCluster LOCAL = CLUSTER.local();
  private static final CoordinatorConfig CONFIG =
      CoordinatorConfig.read(LOCAL.processes().coordinator().configFile());
  private static final String[] SECRETS = {
    CONFIG.secretFile().read(),
    CONFIG.secretFile().pageToken(),
    CONFIG.primary().password().orElseThrow(),
    CONFIG.primaryAsWorker().password().orElseThrow(),
    LOCAL.coordinatorUrl().password().orElseThrow()
  };

  @Test
  void noneShowsInALogAViewAPlanOrTheProcessList() throws Exception {
    String database =
        CLUSTER.newDatabase("secrets", "CREATE TABLE t AS SELECT generate_series(1, 99) id");
    var shown = new ArrayList<String>();
    try (Connection session = CLUSTER.connect(database)) {
      Sql.execute(session, "CREATE EXTENSION polar_monitor; " + Sql.FORCE_PX);
      shown.addAll(Sql.rows(session, "EXPLAIN (ANALYZE, VERBOSE) SELECT md5(id::text) FROM t"));
      for (String view : List.of("polar_cluster_info", "polar_px_queries", "pg_stat_activity")) {
        shown.addAll(Sql.rows(session, "TABLE " + view));
      }
    }
    try (Stream<Path> logs = Files.list(LOCAL.folder().resolve("log"))) {
      for (Path log : logs.toList()) {
        shown.add(new String(Files.readAllBytes(log), UTF_8));
      }
    }
    for (LocalCluster.Member member : LOCAL.members()) {
      shown.add(member.process().orElseThrow().info().commandLine().orElseThrow());
    }
    shown.add(CONFIG.toString());
    assertThat(Stream.of(SECRETS).filter(String.join("\n", shown)::contains)).isEmpty();
  }

  @Test
  void theFilesThatHoldThemAreTheirOwnersAlone() throws IOException {
    Path settings = LOCAL.server(2).data().resolve("px.conf");
    for (Path file :
        List.of(
            CONFIG.secretFile().path(),
            LOCAL.folder().resolve("cluster.conf"),
            LOCAL.processes().worker(2).configFile(),
            settings)) {
      assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
          .isEqualTo("rw-------");
    }
  }

  @Test
  void aWorkerWithAnotherSecretNeverJoins(@TempDir Path folder) throws Exception {
    Files.writeString(folder.resolve("secret"), "not the secret of this cluster");
    String text =
        Files.readString(LOCAL.processes().worker(2).configFile())
            + "node_name = stranger\nport = 0\n";
    Path log = LOCAL.processes().coordinator().log();
    try (var _ =
        Worker.start(WorkerConfig.read(Files.writeString(folder.resolve("worker.conf"), text)))) {
      Await.until("the refusal", () -> Files.readString(log).contains("secret"));
      assertThat(CLUSTER.psql(CLUSTER.px("postgres"), "SET polar_px_nodes = stranger"))
          .contains("Node \"stranger\" does not exist");
    }
  }
}
