package px.server.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import px.server.cluster.ClusterOptions;
import px.server.cluster.LocalCluster;
import px.server.cluster.Overrides;
import px.server.cluster.Ports;
import px.server.cluster.PostgresPrograms;
import px.server.cluster.Programs;
import px.server.cluster.PxProcesses.Lifetime;
import px.server.config.ServerUrl;
import px.server.config.ServiceRole;

/**
 * The cluster of {@code px cluster start}, tuned for tests: node1 is the primary, node2 and node3
 * are replicas, and a granule has 8 blocks, so that a few thousand rows span both nodes.
 *
 * <p>{@code PX_PG_BIN} names PostgreSQL's programs. {@code PX_TEST_CLUSTER} names a folder to keep:
 * its PostgreSQL servers go on running, and the next run restarts only the JVMs. Stop them with
 * {@code px cluster stop}.
 */
public final class TestCluster implements AutoCloseable {
  /** The repository's top folder. */
  public static final Path ROOT = findRoot();

  private static final Map<String, String> SETTINGS =
      Map.of(
          "fsync", "off",
          "shared_buffers", "128MB",
          "jit", "off",
          "timezone", "UTC",
          "max_prepared_transactions", "10",
          "polar_px_scan_unit_size", "8",
          "polar_px_max_replay_wait", "20s");

  private static @Nullable TestCluster shared;

  private final LocalCluster cluster;
  private boolean pxStarted;

  private TestCluster(LocalCluster cluster) {
    this.cluster = cluster;
  }

  /** This JVM's cluster. Leave its processes and its server-wide settings as you found them. */
  public static synchronized TestCluster shared() {
    return servers().withPx();
  }

  /** The same cluster, for tests that need only PostgreSQL. */
  public static synchronized TestCluster servers() {
    if (shared == null) {
      String kept = System.getenv("PX_TEST_CLUSTER");
      shared = kept == null ? ownServers(2, Map.of()) : reuse(Path.of(kept));
      TestCluster started = shared;
      Runtime.getRuntime()
          .addShutdownHook(new Thread(kept == null ? started::close : started::stopPx));
    }
    return shared;
  }

  /** A cluster for a test that breaks things, with more {@code --set} values. Close it. */
  public static TestCluster own(int replicas, Map<String, String> settings) {
    return ownServers(replicas, settings).withPx();
  }

  /** As {@link #own}, without the px processes. */
  public static TestCluster ownServers(int replicas, Map<String, String> settings) {
    Path folder = Path.of(System.getProperty("java.io.tmpdir"), "px-test-" + UUID.randomUUID());
    return start(folder, replicas, settings, Lifetime.THIS_JVM);
  }

  private static TestCluster reuse(Path folder) {
    if (LocalCluster.exists(folder)) {
      Unchecked.run(() -> LocalCluster.open(folder).processes().stop());
      Unchecked.run(() -> clearPxLogs(folder));
    }
    return start(folder, 2, Map.of(), Lifetime.UNTIL_STOPPED);
  }

  private static void clearPxLogs(Path folder) throws IOException {
    try (var logs = Files.newDirectoryStream(folder.resolve("log"), "{coordinator,*-worker}.log")) {
      for (Path log : logs) {
        Files.delete(log);
      }
    }
  }

  private static TestCluster start(
      Path folder, int replicas, Map<String, String> more, Lifetime lifetime) {
    var settings = new HashMap<>(SETTINGS);
    settings.putAll(more);
    var options =
        new ClusterOptions(
            folder,
            LocalCluster.exists(folder) ? Optional.empty() : Optional.of(Ports.free()),
            Optional.of(replicas),
            Optional.empty(),
            new Overrides(settings),
            lifetime);
    return new TestCluster(Unchecked.get(() -> LocalCluster.startServers(options)));
  }

  private synchronized TestCluster withPx() {
    if (!pxStarted) {
      Unchecked.run(cluster::startPx);
      pxStarted = true;
    }
    return this;
  }

  private void stopPx() {
    Unchecked.run(() -> cluster.processes().stop());
  }

  /** The processes, ports, logins and logs. */
  public LocalCluster local() {
    return cluster;
  }

  public PostgresPrograms programs() {
    return cluster.programs();
  }

  /** The coordinator, under the superuser. */
  public ServerUrl px(String database) {
    return cluster.coordinatorUrl().in(database);
  }

  /** The primary, under the superuser. */
  public ServerUrl primary(String database) {
    return node(1, database);
  }

  /** A node's PostgreSQL server, under the superuser. */
  public ServerUrl node(int node, String database) {
    return cluster.superuserUrl(node).in(database);
  }

  /** A service role's login to whichever of node1 and node2 is writable. */
  public ServerUrl writable(ServiceRole role) {
    ServerUrl first = cluster.url(1, role);
    var hosts = List.of(first.hosts().getFirst(), cluster.url(2, role).hosts().getFirst());
    return new ServerUrl(hosts, first.user(), first.password(), first.database(), first.options());
  }

  /** A pgjdbc connection through px. */
  public Connection connect(String database) throws SQLException {
    return connect(px(database), Map.of());
  }

  /** A pgjdbc connection that goes around px. */
  public Connection connectPrimary(String database) throws SQLException {
    return connectNode(1, database);
  }

  /** A pgjdbc connection to a node's PostgreSQL server. */
  public Connection connectNode(int node, String database) throws SQLException {
    return connect(node(node, database), Map.of());
  }

  /** A pgjdbc connection with more driver properties. A hang becomes an error after two minutes. */
  public static Connection connect(ServerUrl url, Map<String, String> driverProperties)
      throws SQLException {
    Properties properties = url.jdbcProperties();
    properties.setProperty("socketTimeout", "120");
    properties.putAll(driverProperties);
    return DriverManager.getConnection(url.jdbcUrl(url.database()), properties);
  }

  /** Makes an empty database in place of any of that name, and runs a psql script in it. */
  public String newDatabase(String name, String script) {
    String create =
        "DROP DATABASE IF EXISTS \"%1$s\" (FORCE); CREATE DATABASE \"%1$s\" STRATEGY file_copy;";
    runScript(primary("postgres"), create.formatted(name));
    runScript(primary(name), script);
    awaitReplay();
    return name;
  }

  /** As {@link #newDatabase}, unless this cluster has it from the same script. Only read it. */
  public synchronized String database(String name, String script) {
    String mark = "script " + script.hashCode();
    String comment =
        "SELECT shobj_description(oid, 'pg_database') FROM pg_database WHERE datname = '%s'";
    if (!psql(primary("postgres"), comment.formatted(name), "-At").strip().equals(mark)) {
      newDatabase(name, script + "\n;COMMENT ON DATABASE \"%s\" IS '%s';".formatted(name, mark));
    }
    return name;
  }

  /** The database of one of sql/workloads, under the workload's name. */
  public String workload(String name) {
    Path schema = ROOT.resolve("sql/workloads").resolve(name).resolve("schema.sql");
    return database(name, Unchecked.get(() -> Files.readString(schema)));
  }

  /** Waits until every streaming replica has replayed what the primary has written. */
  public void awaitReplay() {
    Unchecked.run(() -> {
      try (Connection primary = connectPrimary("postgres")) {
        String behind =
            "SELECT count(*) FROM pg_stat_replication WHERE usename = 'replicator'"
                + " AND replay_lsn < '%s'"
                    .formatted(Sql.value(primary, "SELECT pg_current_wal_flush_lsn()"));
        Await.until("the replicas to catch up", () -> "0".equals(Sql.value(primary, behind)));
      }
    });
  }

  /** Runs a psql script, and throws with psql's output at its first error. */
  public void runScript(ServerUrl url, String script) {
    ProcessBuilder psql = client(url, "psql", "-Xq", "-vON_ERROR_STOP=1");
    Unchecked.run(() -> Programs.run("psql", psql, script));
  }

  /** All that psql prints for a script, errors and notices in their places. */
  public String psql(ServerUrl url, String script, String... options) {
    var words = new ArrayList<>(List.of("-X"));
    words.addAll(List.of(options));
    return run(client(url, "psql", words.toArray(String[]::new)), script).output();
  }

  /** One of PostgreSQL's client programs, pointed at a server. */
  public ProcessBuilder client(ServerUrl url, String program, String... arguments) {
    var words = new ArrayList<>(List.of(programs().program(program)));
    words.addAll(List.of(arguments));
    ProcessBuilder command = Programs.connectedTo(url, new ProcessBuilder(words));
    command.environment().put("PGCLIENTENCODING", "UTF8");
    command.environment().put("LC_ALL", "C.UTF-8");
    return command;
  }

  /** How a program ended, with its standard output and error together. */
  public record Ended(int status, String output) {}

  /** Runs a program to its end. A hang becomes an error after two minutes. */
  public static Ended run(ProcessBuilder command, String input) {
    return Unchecked.get(() -> {
      Path stdin = Files.writeString(Files.createTempFile("px-input", ""), input);
      Path stdout = Files.createTempFile("px-output", "");
      try {
        command.redirectErrorStream(true).redirectInput(stdin.toFile());
        Process process = command.redirectOutput(stdout.toFile()).start();
        boolean ended = process.waitFor(Duration.ofMinutes(2));
        String output = new String(Files.readAllBytes(stdout), UTF_8);
        if (!ended) {
          process.descendants().forEach(ProcessHandle::destroyForcibly);
          process.destroyForcibly();
          throw new AssertionError(command.command() + " hangs after printing:\n" + output);
        }
        return new Ended(process.exitValue(), output);
      } finally {
        Files.delete(stdin);
        Files.delete(stdout);
      }
    });
  }

  /** Stops and deletes a cluster made by {@link #own}. Its logs go to target/cluster-logs. */
  @Override
  public void close() {
    try {
      Unchecked.run(this::keepLogs);
    } finally {
      Unchecked.run(() -> LocalCluster.destroy(cluster.folder()));
    }
  }

  private void keepLogs() throws IOException {
    Path kept =
        ROOT.resolve("px-server/target/cluster-logs").resolve(cluster.folder().getFileName());
    Files.createDirectories(kept);
    try (var logs = Files.newDirectoryStream(cluster.folder().resolve("log"))) {
      for (Path log : logs) {
        Files.copy(log, kept.resolve(log.getFileName()));
      }
    }
  }

  private static Path findRoot() {
    Path folder = Path.of("").toAbsolutePath();
    while (!Files.exists(folder.resolve("sql/workloads"))) {
      folder = folder.getParent();
    }
    return folder;
  }
}
