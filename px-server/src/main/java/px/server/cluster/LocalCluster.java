package px.server.cluster;

import static java.nio.file.attribute.PosixFilePermissions.fromString;
import static px.server.cluster.Servers.PRIMARY;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import px.server.cluster.PxProcesses.Lifetime;
import px.server.config.Address;
import px.server.config.ConfigException;
import px.server.config.CoordinatorConfig;
import px.server.config.ServerUrl;
import px.server.config.ServiceRole;

/**
 * A primary, its streaming replicas, a worker for each and a coordinator, on loopback. All that
 * there is to know is in the folder, so any process can open it.
 */
public final class LocalCluster {
  private static final int DEFAULT_REPLICAS = 2;

  private final Path folder;
  private final Lifetime lifetime;
  private volatile ClusterState state;

  /** A line of {@code px cluster status}. */
  public record Member(String name, String kind, int port, Optional<ProcessHandle> process) {}

  private LocalCluster(Path folder, Lifetime lifetime, ClusterState state) {
    this.folder = folder;
    this.lifetime = lifetime;
    this.state = state;
  }

  public static boolean exists(Path folder) {
    return Files.exists(folder.resolve(ClusterState.FILE));
  }

  public static LocalCluster open(Path folder) throws IOException {
    if (!exists(folder)) {
      throw new ConfigException(
          "\"%s\" holds no cluster; create one with px cluster start".formatted(folder));
    }
    return new LocalCluster(folder.toRealPath(), Lifetime.UNTIL_STOPPED, ClusterState.read(folder));
  }

  /** Creates or restarts a cluster, and returns when it is ready. */
  public static LocalCluster start(ClusterOptions options)
      throws IOException, InterruptedException {
    return start(options, true);
  }

  /** As {@link #start}, without the coordinator and the workers. */
  public static LocalCluster startServers(ClusterOptions options)
      throws IOException, InterruptedException {
    return start(options, false);
  }

  private static LocalCluster start(ClusterOptions options, boolean withPx)
      throws IOException, InterruptedException {
    if (options.replicas().filter(n -> n < 0 || n >= Ports.MAX_NODES).isPresent()) {
      throw new ConfigException(
          "a local cluster has 0 to %d replicas".formatted(Ports.MAX_NODES - 1));
    }
    ClusterState wanted = wantedState(options);
    var cluster = new LocalCluster(claim(options.folder()), options.lifetime(), wanted);
    FolderLock.hold(cluster.folder, () -> cluster.bringUp(options, withPx));
    return cluster;
  }

  private static ClusterState wantedState(ClusterOptions options) {
    if (!exists(options.folder())) {
      return new ClusterState(
          options.ports().orElse(new Ports(CoordinatorConfig.DEFAULT_PORT)),
          options.programs().orElseGet(PostgresPrograms::find),
          List.of(),
          ClusterState.Passwords.generate(),
          options.overrides());
    }
    ClusterState saved = ClusterState.read(options.folder());
    return new ClusterState(
        options.ports().orElse(saved.ports()),
        options.programs().orElseGet(() -> PostgresPrograms.in(saved.programs().folder())),
        saved.nodes(),
        saved.passwords(),
        saved.overrides().and(options.overrides()));
  }

  /** Makes sure that the folder is a cluster's or nobody's: px deletes things in it. */
  private static Path claim(Path folder) throws IOException {
    if (Files.notExists(folder)) {
      Files.setPosixFilePermissions(Files.createDirectories(folder), fromString("rwx--x--x"));
    }
    if (!Files.isDirectory(folder)) {
      throw new ConfigException("\"%s\" is not a folder".formatted(folder));
    }
    try (Stream<Path> files = Files.list(folder)) {
      if (!exists(folder) && files.anyMatch(file -> !file.endsWith(FolderLock.FILE))) {
        throw new ConfigException(
            "\"%s\" is not empty and holds no cluster; choose another --dir".formatted(folder));
      }
    }
    return folder.toRealPath();
  }

  private void bringUp(ClusterOptions options, boolean withPx)
      throws IOException, InterruptedException {
    state = wantedState(options); // Again, as another command may have held the lock.
    boolean fresh = state.nodes().isEmpty();
    int replicas = options.replicas().orElse(fresh ? DEFAULT_REPLICAS : state.nodes().size() - 1);
    if (replicas < state.nodes().size() - 1) {
      throw new ConfigException(
          "the cluster has %d replicas; use px cluster remove-replica to shrink it"
              .formatted(state.nodes().size() - 1));
    }
    if (withPx && processes().coordinator().process().isEmpty()) {
      Ports.requireFree(ports().coordinator(), "the coordinator"); // Before the slow part.
    }
    if (!exists(folder)) {
      remember(List.of());
    }
    boolean wasRunning = server(PRIMARY).process().isPresent();
    try {
      processes().supervise(lifetime);
      bringUpServers(replicas);
      if (withPx) {
        processes().startHoldingLock(deployment(), lifetime);
      }
      // Only now are the options known to work; a mistake in them must not outlive this command.
      state.write(folder);
    } catch (IOException | RuntimeException e) {
      if (!wasRunning) {
        stopHoldingLock("fast");
      }
      throw e;
    }
  }

  private void bringUpServers(int replicas) throws IOException, InterruptedException {
    if (state.nodes().isEmpty()) {
      servers().createPrimary();
      remember(List.of(PRIMARY));
    }
    for (int node : state.nodes()) {
      servers().start(node);
    }
    while (state.nodes().size() - 1 < replicas) {
      createReplica();
    }
  }

  private void createReplica() throws IOException, InterruptedException {
    int node =
        IntStream.rangeClosed(PRIMARY, Ports.MAX_NODES)
            .filter(number -> !state.nodes().contains(number))
            .findFirst()
            .orElseThrow(() ->
                new ConfigException(
                    "a local cluster has at most %d replicas".formatted(Ports.MAX_NODES - 1)));
    servers().createReplica(node);
    remember(Stream.concat(state.nodes().stream(), Stream.of(node)).toList());
  }

  /** Saves the list of nodes, and none of the options that are still on trial. */
  private void remember(List<Integer> nodes) throws IOException {
    state = state.withNodes(nodes);
    Overrides proven = exists(folder) ? ClusterState.read(folder).overrides() : Overrides.NONE;
    new ClusterState(state.ports(), state.programs(), state.nodes(), state.passwords(), proven)
        .write(folder);
  }

  /** Starts the px processes that do not run, and waits until they are ready. */
  public void startPx() throws IOException, InterruptedException {
    processes().start(deployment(), lifetime);
  }

  /** Adds a replica and its worker to the running cluster. Returns the node's name. */
  public String addReplica() throws IOException, InterruptedException {
    var added = new ArrayList<Integer>();
    change(() -> {
      List<Integer> before = state.nodes();
      createReplica();
      state.nodes().stream().filter(node -> !before.contains(node)).forEach(added::add);
      processes().startHoldingLock(deployment(), lifetime);
    });
    return Deployment.nodeName(added.getFirst());
  }

  /** Removes a replica, named by its node or its slot, with its worker, its slot and its data. */
  public void removeReplica(String name) throws IOException, InterruptedException {
    change(() -> {
      int node = replicaNamed(name);
      JavaProcess worker = processes().worker(node);
      worker.stop();
      worker.deleteFiles();
      remember(state.nodes().stream().filter(other -> other != node).toList());
      servers().removeReplica(node);
    });
  }

  private int replicaNamed(String name) {
    List<Integer> replicas =
        state.nodes().stream().filter(node -> server(node).isReplica()).toList();
    return replicas.stream()
        .filter(node -> name.equals(Deployment.nodeName(node)) || name.equals(Servers.slot(node)))
        .findAny()
        .orElseThrow(() ->
            new ConfigException(
                "the cluster has no replica \"%s\"; it has %s"
                    .formatted(name, replicas.stream().map(Deployment::nodeName).toList())));
  }

  private void change(FolderLock.Change change) throws IOException, InterruptedException {
    FolderLock.hold(
        folder,
        () -> {
          state = ClusterState.read(folder);
          if (server(PRIMARY).process().isEmpty()) {
            throw new ConfigException("the cluster is not running; start it with px cluster start");
          }
          change.make();
        });
  }

  public void stop() throws IOException, InterruptedException {
    FolderLock.hold(folder, () -> stopHoldingLock("fast"));
  }

  private void stopHoldingLock(String mode) throws IOException, InterruptedException {
    processes().stopHoldingLock();
    // The primary goes first, so that the replicas get its last WAL.
    for (int node = PRIMARY; node <= Ports.MAX_NODES; node++) {
      server(node).stop(mode);
    }
  }

  /** Stops whatever runs from a throwaway folder, and deletes it. */
  public static void destroy(Path folder) throws IOException, InterruptedException {
    if (Files.notExists(folder)) {
      return;
    }
    FolderLock.hold(
        folder,
        () -> {
          if (exists(folder)) {
            open(folder).stopHoldingLock("immediate");
          } else {
            new PxProcesses(folder).stopHoldingLock();
          }
          Folders.delete(folder);
        });
  }

  public List<Member> members() throws IOException {
    var members = new ArrayList<Member>();
    Optional<ProcessHandle> coordinator = processes().coordinator().process();
    members.add(new Member("coordinator", "coordinator", ports().coordinator(), coordinator));
    for (int node : state.nodes()) {
      PostgresServer server = server(node);
      String kind = server.isReplica() ? "replica" : "primary";
      members.add(new Member(server.name(), kind, server.address().port(), server.process()));
      Optional<ProcessHandle> worker = processes().worker(node).process();
      members.add(new Member(server.name(), "worker", ports().worker(node), worker));
    }
    return members;
  }

  private Deployment deployment() {
    var nodes = new TreeMap<Integer, ServerUrl>();
    state.nodes().forEach(node -> nodes.put(node, url(node, ServiceRole.WORKER)));
    return new Deployment(
        ports(),
        url(PRIMARY, ServiceRole.COORDINATOR),
        url(PRIMARY, ServiceRole.WORKER),
        nodes,
        state.overrides());
  }

  /** A node's server under a service role. */
  public ServerUrl url(int node, ServiceRole role) {
    String password =
        switch (role) {
          case COORDINATOR -> state.passwords().coordinator();
          case WORKER -> state.passwords().worker();
        };
    return servers().url(node, role.defaultName(), password);
  }

  /** A node's server under the superuser. */
  public ServerUrl superuserUrl(int node) {
    return servers().url(node, "postgres", state.passwords().superuser());
  }

  /** The coordinator under the superuser. */
  public ServerUrl coordinatorUrl() {
    return superuserUrl(PRIMARY).at(new Address(Ports.HOST, ports().coordinator()));
  }

  public PostgresServer server(int node) {
    return servers().server(node);
  }

  public PxProcesses processes() {
    return new PxProcesses(folder);
  }

  public Path folder() {
    return folder;
  }

  public Ports ports() {
    return state.ports();
  }

  public PostgresPrograms programs() {
    return state.programs();
  }

  private Servers servers() {
    return new Servers(folder, state);
  }
}
