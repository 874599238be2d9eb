package px.server.cluster;

import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import px.server.config.Bundled;
import px.server.config.ConfigException;
import px.server.config.ServerUrl;

/** Creates, starts and removes the PostgreSQL servers of a local cluster. */
record Servers(Path folder, ClusterState state) {
  static final int PRIMARY = 1;

  PostgresServer server(int node) {
    String name = Deployment.nodeName(node);
    Path log = folder.resolve("log").resolve(name + "-postgres.log");
    return new PostgresServer(
        name, folder.resolve(name), log, state.ports().server(node), state.programs());
  }

  ServerUrl url(int node, String role, String password) {
    return new ServerUrl(
        List.of(state.ports().server(node)), role, Optional.of(password), "postgres", Map.of());
  }

  void createPrimary() throws IOException, InterruptedException {
    if (state.programs().majorVersion() < PostgresPrograms.OLDEST_VERSION) {
      throw new ConfigException(
          "px needs PostgreSQL %d or later, which \"%s\" does not hold; name another with --pg-bin"
              .formatted(PostgresPrograms.OLDEST_VERSION, state.programs().folder()));
    }
    discard(PRIMARY);
    server(PRIMARY).initialize(state.passwords().superuser(), durable());
    start(PRIMARY);
    psql(
        Bundled.text("sql/roles.sql")
            + """
            \\getenv password PX_REPLICATOR_PASSWORD
            CREATE ROLE replicator LOGIN REPLICATION PASSWORD :'password';
            """);
  }

  void createReplica(int node) throws IOException, InterruptedException {
    removeReplica(node);
    ServerUrl primary = url(PRIMARY, "replicator", state.passwords().replicator());
    server(node).copyFrom(primary, slot(node), durable());
    start(node);
  }

  void removeReplica(int node) throws IOException, InterruptedException {
    discard(node);
    dropSlot(node);
  }

  /** Deletes a server that the cluster's state does not list: removed, or left half made. */
  private void discard(int node) throws IOException, InterruptedException {
    server(node).stop("immediate");
    Folders.delete(server(node).data());
  }

  private void dropSlot(int node) throws IOException, InterruptedException {
    psql(
        """
        SELECT pg_terminate_backend(active_pid, 10000) FROM pg_replication_slots
        WHERE slot_name = '%1$s';
        SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots
        WHERE slot_name = '%1$s';
        """
            .formatted(slot(node)));
  }

  /** Starts a server, or restarts it if its settings are new. */
  void start(int node) throws IOException, InterruptedException {
    PostgresServer server = server(node);
    if (server.configure(settings(node))) {
      server.stop("fast");
    }
    server.start();
  }

  private Map<String, String> settings(int node) {
    var settings = new LinkedHashMap<String, String>();
    settings.put("max_connections", "300");
    settings.put("shared_buffers", "256MB");
    settings.put("max_wal_size", "4GB");
    settings.put("max_wal_senders", "30");
    settings.put("max_replication_slots", "30");
    settings.put("hot_standby_feedback", "on");
    settings.put("wal_retrieve_retry_interval", "500ms");
    settings.put("unix_socket_directories", "");
    settings.putAll(state.overrides().of(Overrides.Target.POSTGRES));
    settings.put("cluster_name", Deployment.nodeName(node));
    settings.put("listen_addresses", Ports.HOST);
    settings.put("port", String.valueOf(state.ports().server(node).port()));
    if (node != PRIMARY) {
      ServerUrl primary = url(PRIMARY, "replicator", state.passwords().replicator());
      settings.put("primary_conninfo", primary.withPassword());
      settings.put("primary_slot_name", slot(node));
    }
    return settings;
  }

  static String slot(int node) {
    return "replica" + (node - 1);
  }

  private boolean durable() {
    return !"off".equals(state.overrides().values().get("fsync"));
  }

  private void psql(String script) throws IOException, InterruptedException {
    var psql = new ProcessBuilder(state.programs().program("psql"), "-Xqw", "-vON_ERROR_STOP=1");
    psql.environment().put("PX_COORDINATOR_PASSWORD", state.passwords().coordinator());
    psql.environment().put("PX_WORKER_PASSWORD", state.passwords().worker());
    psql.environment().put("PX_REPLICATOR_PASSWORD", state.passwords().replicator());
    ServerUrl superuser = url(PRIMARY, "postgres", state.passwords().superuser());
    Programs.run("psql", Programs.connectedTo(superuser, psql), script);
  }
}
