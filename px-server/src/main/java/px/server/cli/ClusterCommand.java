package px.server.cli;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;
import px.server.cluster.ClusterOptions;
import px.server.cluster.LocalCluster;
import px.server.cluster.Overrides;
import px.server.cluster.Ports;
import px.server.cluster.PostgresPrograms;
import px.server.cluster.PxProcesses.Lifetime;
import px.server.config.ServerUrl;

/** {@code px cluster}. */
@Command(
    name = "cluster",
    description = "Run PostgreSQL, its replicas and px on this machine.",
    synopsisSubcommandLabel = "COMMAND")
final class ClusterCommand {
  private static final int NOT_RUNNING = 3;

  @Spec CommandSpec spec = CommandSpec.create();

  static final class Folder {
    @Option(
        names = "--dir",
        required = true,
        paramLabel = "D",
        description = "The cluster's folder.")
    Path path = Path.of("");

    LocalCluster open() throws IOException {
      return LocalCluster.open(path);
    }
  }

  static final class Shape {
    @Option(
        names = "--port",
        paramLabel = "P",
        description = "The coordinator's port (5433). The cluster uses P to P+19.")
    Optional<Integer> port = Optional.empty();

    @Option(names = "--replicas", paramLabel = "N", description = "How many replicas (2).")
    Optional<Integer> replicas = Optional.empty();

    @Option(names = "--pg-bin", paramLabel = "DIR", description = "PostgreSQL's programs.")
    Optional<Path> programs = Optional.empty();

    @Option(
        names = "--set",
        paramLabel = "name=value",
        description = "A setting of PostgreSQL or of px. Later starts remember it.")
    Map<String, String> settings = new LinkedHashMap<>();
  }

  @Command(description = "Create or restart a cluster, and wait until it is ready.")
  void start(@Mixin Folder folder, @Mixin Shape shape) throws IOException, InterruptedException {
    LocalCluster cluster =
        LocalCluster.start(
            new ClusterOptions(
                folder.path,
                shape.port.map(Ports::new),
                shape.replicas,
                shape.programs.map(PostgresPrograms::in),
                new Overrides(shape.settings),
                Lifetime.UNTIL_STOPPED));
    out().printf("px is ready on port %d. To connect:%n", cluster.ports().coordinator());
    out()
        .printf(
            "  eval \"$(px cluster env --dir %s)\" && psql%n", shellWord(folder.path.toString()));
  }

  @Command(description = "Print the variables that point psql at the coordinator.")
  void env(@Mixin Folder folder) throws IOException {
    ServerUrl url = folder.open().coordinatorUrl();
    out().println("export PGHOST=" + url.hosts().getFirst().host());
    out().println("export PGPORT=" + url.hosts().getFirst().port());
    out().println("export PGUSER=" + url.user());
    out().println("export PGPASSWORD=" + shellWord(url.password().orElseThrow()));
  }

  @Command(
      description = "Print each process: name, kind, port and pid. Exits with 3 if one is down.")
  int status(@Mixin Folder folder) throws IOException {
    List<LocalCluster.Member> members = folder.open().members();
    for (LocalCluster.Member member : members) {
      String pid = member.process().map(process -> String.valueOf(process.pid())).orElse("-");
      out().printf("%s %s %d %s%n", member.name(), member.kind(), member.port(), pid);
    }
    return members.stream().allMatch(member -> member.process().isPresent()) ? 0 : NOT_RUNNING;
  }

  @Command(name = "add-replica", description = "Add a replica and its worker, and print its name.")
  void addReplica(@Mixin Folder folder) throws IOException, InterruptedException {
    out().println(folder.open().addReplica());
  }

  @Command(name = "remove-replica", description = "Remove a replica, its worker and its data.")
  void removeReplica(
      @Mixin Folder folder,
      @Parameters(paramLabel = "NAME", description = "Its node or its slot.") String name)
      throws IOException, InterruptedException {
    folder.open().removeReplica(name);
  }

  @Command(description = "Stop every process. The data stays.")
  void stop(@Mixin Folder folder) throws IOException, InterruptedException {
    folder.open().stop();
  }

  private PrintWriter out() {
    return spec.commandLine().getOut();
  }

  private static String shellWord(String text) {
    return text.matches("[\\w./-]+") ? text : "'" + text.replace("'", "'\\''") + "'";
  }
}
