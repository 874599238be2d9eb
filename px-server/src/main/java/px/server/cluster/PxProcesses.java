package px.server.cluster;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import px.server.cluster.JavaProcess.Launch;
import px.server.config.ConfigSyntax;
import px.server.config.CoordinatorConfig;
import px.server.config.SecretFile;
import px.server.config.ServerUrl;
import px.server.config.WorkerConfig;

/** The coordinator, the workers and their supervisor, with their files in one folder. */
public record PxProcesses(Path folder) {
  private static final String MAIN = "px.server.cli.Main";
  private static final String COORDINATOR = "coordinator";
  private static final String SUPERVISOR = "supervisor";

  /** How long the processes, and the servers beside them, are meant to last. */
  public enum Lifetime {
    UNTIL_STOPPED,
    /** They stop, and the folder is deleted, even if this JVM is killed. */
    THIS_JVM
  }

  /** In a new folder, for servers that px did not make. */
  public static PxProcesses create(Path folder) throws IOException {
    return new PxProcesses(Folders.createPrivate(folder).toRealPath());
  }

  static Path runFolder(Path folder) {
    return folder.resolve("px");
  }

  public JavaProcess coordinator() {
    return new JavaProcess(folder, COORDINATOR);
  }

  /** The web page's address, with its token. */
  public String pageUrl() {
    return CoordinatorConfig.read(coordinator().configFile()).pageUrl();
  }

  public JavaProcess worker(int node) {
    return new JavaProcess(folder, Deployment.nodeName(node) + "-worker");
  }

  /** Starts what does not run, restarts what is configured anew, and waits until all is ready. */
  public void start(Deployment deployment, Lifetime lifetime)
      throws IOException, InterruptedException {
    FolderLock.hold(folder, () -> startHoldingLock(deployment, lifetime));
  }

  void startHoldingLock(Deployment deployment, Lifetime lifetime)
      throws IOException, InterruptedException {
    supervise(lifetime);
    Path secret = runFolder(folder).resolve(Deployment.SECRET_FILE);
    if (Files.notExists(secret)) {
      Folders.writePrivate(secret, SecretFile.newSecret() + "\n");
    }
    Ports ports = deployment.ports();
    var launches = new ArrayList<Launch>();
    if (needsLaunch(coordinator(), deployment.coordinatorFile())) {
      var _ = CoordinatorConfig.read(coordinator().configFile());
      for (int port : List.of(ports.coordinator(), ports.motion(), ports.http())) {
        Ports.requireFree(port, "the coordinator");
      }
      launches.add(launch(coordinator(), JvmOptions.coordinator(), COORDINATOR));
    }
    int busyWorkers = Math.max(1, deployment.servers().size() - 1);
    for (Map.Entry<Integer, ServerUrl> server : deployment.servers().entrySet()) {
      int node = server.getKey();
      if (needsLaunch(worker(node), deployment.workerFile(node, server.getValue()))) {
        var _ = WorkerConfig.read(worker(node).configFile());
        Ports.requireFree(ports.worker(node), Deployment.nodeName(node) + "'s worker");
        launches.add(launch(worker(node), JvmOptions.worker(busyWorkers), "worker"));
      }
    }
    for (Launch launch : launches) {
      launch.awaitReady();
    }
  }

  private static boolean needsLaunch(JavaProcess target, Map<String, String> config)
      throws IOException, InterruptedException {
    String header = "# Written by px at each start; change it with --set.\n";
    if (Folders.writePrivate(target.configFile(), header + ConfigSyntax.format(config))) {
      target.stop();
    }
    return target.process().isEmpty();
  }

  private static Launch launch(JavaProcess target, List<String> options, String command)
      throws IOException {
    var arguments = new ArrayList<>(options);
    arguments.addAll(List.of(MAIN, command, "--config", target.configFile().toString()));
    target.setArguments(arguments);
    return target.launch();
  }

  /** Starts the supervisor, unless it runs. */
  void supervise(Lifetime lifetime) throws IOException {
    Folders.createPrivate(runFolder(folder));
    Folders.createPrivate(folder.resolve("log"));
    var supervisor = new JavaProcess(folder, SUPERVISOR);
    if (supervisor.process().isEmpty()) {
      var arguments = new ArrayList<>(JvmOptions.supervisor());
      arguments.addAll(List.of(Supervisor.class.getName(), folder.toString()));
      if (lifetime == Lifetime.THIS_JVM) {
        arguments.add(String.valueOf(ProcessHandle.current().pid()));
      }
      supervisor.setArguments(arguments);
      supervisor.launch();
    }
  }

  /** The processes that are meant to run, the coordinator first: it drains before workers go. */
  List<JavaProcess> supervised() throws IOException {
    if (Files.notExists(runFolder(folder))) {
      return List.of();
    }
    try (Stream<Path> files = Files.list(runFolder(folder))) {
      return files
          .map(file -> file.getFileName().toString())
          .filter(file -> file.endsWith(JavaProcess.PID))
          .map(file -> file.substring(0, file.length() - JavaProcess.PID.length()))
          .filter(name -> !name.equals(SUPERVISOR))
          .sorted()
          .map(name -> new JavaProcess(folder, name))
          .toList();
    }
  }

  public void stop() throws IOException, InterruptedException {
    FolderLock.hold(folder, this::stopHoldingLock);
  }

  void stopHoldingLock() throws IOException, InterruptedException {
    for (JavaProcess process : supervised()) {
      process.stop();
    }
    new JavaProcess(folder, SUPERVISOR).stop();
  }
}
