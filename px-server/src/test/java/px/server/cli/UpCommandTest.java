package px.server.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import px.server.cluster.Ports;
import px.server.config.Address;
import px.server.config.ServerUrl;
import px.server.testing.Await;
import px.server.testing.Sql;
import px.server.testing.TestCluster;

/** {@code px up} in front of a lone primary that has none of px's roles. */
class UpCommandTest {
  private static final TestCluster LONE = TestCluster.ownServers(0, Map.of());

  @TempDir Path folder;

  private final Ports ports = Ports.free();

  @AfterAll
  static void stopPrimary() {
    LONE.close();
  }

  private interface Visit {
    void make(ServerUrl px, String output, Process up) throws Exception;
  }

  private void withPxUp(ServerUrl primary, Visit visit) throws Exception {
    LONE.runScript(
        LONE.primary("postgres"), Files.readString(TestCluster.ROOT.resolve("sql/uninstall.sql")));
    Path output = folder.resolve("output");
    var command =
        new ProcessBuilder(
            Px.command("up", "--primary=" + primary, "--port=" + ports.coordinator()));
    command.environment().put("PGPASSWORD", primary.password().orElseThrow());
    command.environment().merge("PX_JAVA_OPTS", " -Xmx128m -Xmn32m", String::concat);
    Process up = command.redirectErrorStream(true).redirectOutput(output.toFile()).start();
    try {
      Await.until("px up", () -> !up.isAlive() || Files.readString(output).contains("Ctrl-C"));
      assertThat(up.isAlive()).as(Files.readString(output)).isTrue();
      visit.make(
          primary.at(new Address(Ports.HOST, ports.coordinator())), Files.readString(output), up);
    } finally {
      up.destroy();
      up.waitFor();
    }
    assertThat(up.exitValue()).isZero();
    assertThat(Ports.isFree(ports.coordinator()) && Ports.isFree(ports.worker(1))).isTrue();
  }

  @Test
  void aWorkerOnThePrimaryServesEvenADatabaseCreatedLater() throws Exception {
    withPxUp(
        LONE.primary("postgres"),
        (px, output, up) -> {
          assertThat(output).contains("px is ready on port " + ports.coordinator());
          LONE.runScript(px, "CREATE DATABASE later");
          try (Connection session = TestCluster.connect(px.in("later"), Map.of())) {
            Sql.execute(session, "CREATE TABLE t AS SELECT generate_series(1, 1000) AS id");
            Sql.execute(session, "SET polar_enable_px = on");
            assertThat(Sql.plan(session, "TABLE t")).contains("PX Coordinator 3:1");
            assertThat(Sql.rowsAsPx(session, "SELECT sum(id) FROM t")).containsExactly("500500");
            outlivesAHugeValueAndComesBackWhenKilled(up, session);
          }
        });
  }

  private static void outlivesAHugeValueAndComesBackWhenKilled(Process up, Connection session)
      throws SQLException {
    ProcessHandle worker = up.descendants().filter(UpCommandTest::isWorker).findAny().orElseThrow();
    String hugeValue =
        "SELECT count(DISTINCT repeat(repeat(id::text, 1000), 130000)) FROM t WHERE id = 1";
    Sql.execute(session, Sql.FORCE_PX);
    assertThat(Sql.fallbackReason(session, hugeValue)).contains("memory");
    assertThat(Sql.rowsAsPx(session, "SELECT sum(id) FROM t")).containsExactly("500500");
    assertThat(worker.isAlive()).as("the worker, after a value larger than its heap").isTrue();

    worker.destroyForcibly();
    worker.onExit().join();
    Await.until(
        "a new worker",
        () ->
            up.descendants().anyMatch(UpCommandTest::isWorker)
                && Sql.isPxPlan(Sql.plan(session, "TABLE t")));
    assertThat(Sql.rowsAsPx(session, "SELECT sum(id) FROM t")).containsExactly("500500");
  }

  @Test
  void withoutPrivilegesItSaysSoAndStillRelays() throws Exception {
    LONE.runScript(
        LONE.primary("postgres"),
        "CREATE ROLE plain LOGIN PASSWORD 'plain'; CREATE TABLE u AS SELECT 1; ALTER TABLE u OWNER"
            + " TO plain");
    withPxUp(
        LONE.primary("postgres").as("plain", Optional.of("plain")),
        (px, output, _) -> {
          assertThat(output).contains("ALTER ROLE \"plain\" REPLICATION", "It only relays");
          assertThat(LONE.psql(px, "SET polar_enable_px = on; TABLE u", "-Aqt")).isEqualTo("1\n");
        });
  }

  private static boolean isWorker(ProcessHandle process) {
    return process.info().commandLine().orElse("").endsWith("-worker.args");
  }
}
