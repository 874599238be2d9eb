package px.server.cli;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.attribute.PosixFilePermissions.fromString;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static px.server.cli.Hosts.address;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import px.server.cluster.JavaProcess;
import px.server.cluster.PostgresPrograms;
import px.server.cluster.Programs;
import px.server.config.ServerUrl;
import px.server.testing.Await;
import px.server.testing.TestCluster;
import px.server.testing.Unchecked;

/**
 * Follows docs/deployment.md on five hosts: a primary and two replicas that px did not make, a
 * worker beside each replica, a coordinator and a client. Every connection has TLS and a password.
 */
class DeploymentTest {
  private static final int PRIMARY = 1;
  private static final List<Integer> REPLICAS = List.of(2, 3);
  private static final int COORDINATOR = 4;
  private static final int CLIENT = 5;

  @TempDir Path folder;

  private final PostgresPrograms programs = PostgresPrograms.find();
  private final Hosts hosts = new Hosts();
  private final List<Process> started = new ArrayList<>();

  @AfterEach
  void stop() throws InterruptedException {
    for (Process process : started.reversed()) {
      process.destroy();
      process.waitFor();
    }
    hosts.close();
  }

  @Test
  void pxRunsAcrossHostsReloadsAndDrains() throws Exception {
    var probe = new ProcessBuilder("sh", "-c", "unshare --net ip link");
    assumeTrue(
        TestCluster.run(probe, "").status() == 0, "this user cannot make network namespaces");
    hosts.create(CLIENT);
    startPostgres();
    Process coordinator = startPx();

    String join =
        "/*+ PX() Redistribute(b) */ SELECT count(*), sum(b.id) FROM t a JOIN t b ON a.id = b.id +"
            + " 1";
    String trace = "SET polar_px_optimizer_trace_fallback = on;";
    assertThat(throughPx(trace + join)).isEqualTo("19999|199990000");
    assertThat(throughPx("EXPLAIN " + join)).contains("PX Coordinator 6:1", "PX Hash 6:6");
    assertThat(
            psql(
                CLIENT,
                url("analyst", COORDINATOR, 5433).replace("verify-full", "disable"),
                "SELECT 1"))
        .contains("FATAL");

    Files.writeString(folder.resolve("coordinator.conf"), "polar_px_dop_per_node = 2\n", APPEND);
    Programs.run("kill", new ProcessBuilder("sh", "-c", "kill -HUP " + coordinator.pid()), "");
    Await.until("the reload", () -> throughPx("EXPLAIN " + join).contains("PX Coordinator 4:1"));

    String stopsPxMidway = "BEGIN; SELECT 1;\n\\! kill -TERM %d; sleep 1\nSELECT 2; COMMIT;";
    assertThat(throughPx(stopsPxMidway.formatted(coordinator.pid()))).startsWith("1\n2");
    assertThat(coordinator.waitFor()).isZero();
  }

  private void startPostgres() throws IOException, InterruptedException {
    Files.setPosixFilePermissions(folder, fromString("rwxrwxrwx"));
    Files.writeString(folder.resolve("password"), "postgres");
    String names =
        "subjectAltName="
            + String.join(",", List.of(1, 2, 3, 4).stream().map(h -> "IP:" + address(h)).toList());
    asNobody(
        PRIMARY,
        "openssl",
        "req",
        "-x509",
        "-newkey",
        "ec",
        "-pkeyopt",
        "ec_paramgen_curve:P-256",
        "-nodes",
        "-subj",
        "/CN=px",
        "-addext",
        names,
        "-keyout",
        "key.pem",
        "-out",
        "cert.pem");
    asNobody(
        PRIMARY,
        programs.program("initdb"),
        "-Upostgres",
        "--pwfile=password",
        "-Ascram-sha-256",
        "-EUTF8",
        "--no-locale",
        "--no-sync",
        "data1");
    Files.writeString(
        folder.resolve("data1/pg_hba.conf"),
        "hostssl all all 192.0.2.0/24 scram-sha-256\n"
            + "hostssl replication all 192.0.2.0/24 scram-sha-256\n");
    Files.writeString(
        folder.resolve("data1/postgresql.conf"),
        """
        listen_addresses = '*'
        unix_socket_directories = ''
        fsync = off
        ssl = on
        ssl_cert_file = '../cert.pem'
        ssl_key_file = '../key.pem'
        """);
    startServer(PRIMARY);
    String setUp =
        "\\set coordinator_password px_coordinator\n\\set worker_password px_worker\n"
            + Files.readString(TestCluster.ROOT.resolve("sql/roles.sql"))
            + """
            CREATE ROLE analyst LOGIN PASSWORD 'analyst';
            CREATE TABLE t AS SELECT generate_series(1, 20000) AS id;
            GRANT SELECT ON t TO analyst;
            ANALYZE t;
            """;
    assertThat(psql(CLIENT, url("postgres", PRIMARY, 5432), setUp)).isEmpty();
    for (int host : REPLICAS) {
      asNobody(
          host,
          programs.program("pg_basebackup"),
          "-RN",
          "-cfast",
          "-Ddata" + host,
          "-d" + url("postgres", PRIMARY, 5432));
      startServer(host);
    }
  }

  private void startServer(int host) {
    start(
        host,
        "postgres" + host,
        "ready to accept",
        nobody(programs.program("postgres"), "-Ddata" + host));
  }

  private Process startPx() throws IOException {
    Files.writeString(folder.resolve("secret"), "a secret of thirty-two characters\n");
    Files.writeString(
        folder.resolve("px_hba.conf"), "hostssl all all 192.0.2.0/24 scram-sha-256\n");
    Files.writeString(
        folder.resolve("coordinator.conf"),
        """
        primary_url = '%s'
        worker_password = px_worker
        secret_file = secret
        listen_addresses = '*'
        hba_file = px_hba.conf
        ssl_cert_file = cert.pem
        ssl_key_file = key.pem
        polar_px_scan_unit_size = 8
        polar_px_max_replay_wait = 20s
        """
            .formatted(url("px_coordinator", PRIMARY, 5432)));
    Process coordinator =
        start(
            COORDINATOR,
            "coordinator",
            JavaProcess.READY,
            Px.command("coordinator", "--config=coordinator.conf"));
    for (int host : REPLICAS) {
      Files.writeString(
          folder.resolve("worker" + host + ".conf"),
          """
          server_url = '%s'
          primary_url = '%s'
          coordinator_address = '%s'
          secret_file = secret
          listen_addresses = '*'
          """
              .formatted(
                  url("px_worker", host, 5432),
                  url("px_worker", PRIMARY, 5432),
                  address(COORDINATOR)));
      start(
          host,
          "worker" + host,
          JavaProcess.READY,
          Px.command("worker", "--config=worker" + host + ".conf"));
    }
    return coordinator;
  }

  /** Each role's password is its name. */
  private String url(String role, int host, int port) {
    return "postgresql://%1$s:%1$s@%2$s:%3$d/postgres?sslmode=verify-full&sslrootcert=%4$s"
        .formatted(role, address(host), port, folder.resolve("cert.pem"));
  }

  private String throughPx(String script) {
    return psql(CLIENT, url("analyst", COORDINATOR, 5433), script);
  }

  private String psql(int host, String url, String script) {
    var psql = new ProcessBuilder(programs.program("psql"), "-XAqt", url);
    return TestCluster.run(hosts.on(host, Programs.connectedTo(ServerUrl.parse(url), psql)), script)
        .output()
        .strip();
  }

  private Process start(int host, String name, String ready, List<String> words) {
    Path log = folder.resolve(name + ".log");
    ProcessBuilder command = hosts.on(host, new ProcessBuilder(words)).directory(folder.toFile());
    return Unchecked.get(() -> {
      Process process = command.redirectErrorStream(true).redirectOutput(log.toFile()).start();
      started.add(process);
      Await.until(name, () -> !process.isAlive() || Files.readString(log).contains(ready));
      assertThat(process.isAlive()).as(Files.readString(log)).isTrue();
      return process;
    });
  }

  private void asNobody(int host, String... words) throws IOException, InterruptedException {
    Programs.run(
        words[0], hosts.on(host, new ProcessBuilder(nobody(words))).directory(folder.toFile()), "");
  }

  private List<String> nobody(String... words) {
    var all =
        new ArrayList<>(
            List.of(
                "setpriv",
                "--reuid=65534",
                "--regid=65534",
                "--clear-groups",
                "env",
                "HOME=" + folder));
    all.addAll(List.of(words));
    return all;
  }
}
