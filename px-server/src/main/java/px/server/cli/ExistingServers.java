package px.server.cli;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import picocli.CommandLine.Option;
import px.server.cluster.Deployment;
import px.server.cluster.Overrides;
import px.server.cluster.Ports;
import px.server.config.ConfigException;
import px.server.config.CoordinatorConfig;
import px.server.config.ServerUrl;
import px.server.config.ServiceRole;

/** The options by which {@code px up} and {@code px check} find a user's own PostgreSQL. */
final class ExistingServers {
  private static final String WORKER_PASSWORD = "PX_WORKER_PASSWORD";

  @Option(
      names = "--primary",
      required = true,
      paramLabel = "URL",
      description = "The primary, as libpq writes it. PG* variables and .pgpass work.")
  String primary = "";

  @Option(names = "--replica", paramLabel = "URL", description = "A streaming replica; repeatable.")
  List<String> replicas = new ArrayList<>();

  @Option(
      names = "--port",
      paramLabel = "P",
      description = "The coordinator's port (5433). px also uses P+10 to P+19.")
  int port = CoordinatorConfig.DEFAULT_PORT;

  @Option(
      names = "--worker-user",
      paramLabel = "ROLE",
      description =
          "The workers' role: px_worker if the primary's URL names px_coordinator, else the same"
              + " role. Its password is in "
              + WORKER_PASSWORD
              + " or .pgpass.")
  Optional<String> workerUser = Optional.empty();

  Deployment deployment(Overrides overrides) {
    if (replicas.size() >= Ports.MAX_NODES) {
      throw new ConfigException(
          "one machine takes at most %d replicas; run px worker beside each instead"
              .formatted(Ports.MAX_NODES - 1));
    }
    ServerUrl coordinator = ServerUrl.parse(primary);
    ServerUrl worker = workerLogin(coordinator);
    var servers = new TreeMap<Integer, ServerUrl>();
    servers.put(1, worker);
    for (String replica : replicas) {
      servers.put(servers.size() + 1, replicaLogin(replica, coordinator, worker));
    }
    return new Deployment(new Ports(port), coordinator, worker, servers, overrides);
  }

  private ServerUrl workerLogin(ServerUrl coordinator) {
    boolean serviceRoles = coordinator.user().equals(ServiceRole.COORDINATOR.defaultName());
    String role =
        workerUser.orElse(serviceRoles ? ServiceRole.WORKER.defaultName() : coordinator.user());
    return role.equals(coordinator.user())
        ? coordinator
        : coordinator.as(role, Optional.ofNullable(System.getenv(WORKER_PASSWORD)));
  }

  /** A replica has the primary's roles, so its URL needs no more than a host and a port. */
  private static ServerUrl replicaLogin(String text, ServerUrl coordinator, ServerUrl worker) {
    var defaults = new HashMap<>(System.getenv());
    defaults.put("PGUSER", worker.user());
    defaults.put("PGPASSWORD", worker.password().orElse(""));
    defaults.put("PGDATABASE", worker.database());
    ServerUrl replica = ServerUrl.parse(text, defaults, worker.user());
    boolean wrongRole = replica.user().equals(coordinator.user()) && !worker.equals(coordinator);
    return wrongRole ? replica.as(worker.user(), worker.password()) : replica;
  }
}
