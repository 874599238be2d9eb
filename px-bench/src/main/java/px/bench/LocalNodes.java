package px.bench;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Option;
import px.bench.client.Programs;

/** The local cluster's replicas and workers, by way of {@code px cluster} and {@code taskset}. */
final class LocalNodes {
  @Option(names = "--px", hidden = true, defaultValue = "${sys:px.root:-.}/scripts/px")
  String px = "";

  @Option(names = "--cluster", hidden = true, defaultValue = "${env:PX_CLUSTER_DIR}")
  String folder = "";

  /** A replica and its worker, and the one core that they run on. */
  record Pinned(String name, int core) {
    /** Starts a process that wants all of the core. */
    Process load() throws IOException {
      // It ends by itself if the benchmark is killed.
      return new ProcessBuilder(
              "taskset", "-c", String.valueOf(core), "sh", "-c", "while kill -0 $PPID; do :; done")
          .redirectError(Redirect.DISCARD)
          .start();
    }
  }

  private record Member(String name, String kind, long pid) {}

  List<String> replicas() throws IOException, InterruptedException {
    return replicasAmong(members());
  }

  private static List<String> replicasAmong(List<Member> members) {
    return members.stream().filter(m -> m.kind().equals("replica")).map(Member::name).toList();
  }

  /** Gives each of the first two replicas a core, until the cluster stops. */
  List<Pinned> pin() throws IOException, InterruptedException {
    List<Member> members = members();
    List<String> replicas = replicasAmong(members);
    if (replicas.size() != 2 || Runtime.getRuntime().availableProcessors() < 2) {
      throw new IllegalArgumentException("this benchmark needs two cores, and two replicas");
    }
    List<Pinned> nodes = new ArrayList<>();
    for (String replica : replicas) {
      var node = new Pinned(replica, nodes.size());
      for (Member member : members) {
        if (member.name().equals(node.name())) {
          pin(ProcessHandle.of(member.pid()).orElseThrow(), node.core());
        }
      }
      nodes.add(node);
    }
    return nodes;
  }

  /** Returns what the command printed, once the new node is ready. */
  String addReplica() throws IOException, InterruptedException {
    return cluster("add-replica");
  }

  void removeReplica(String name) throws IOException, InterruptedException {
    cluster("remove-replica", name);
  }

  private static void pin(ProcessHandle parent, int core) throws IOException, InterruptedException {
    // The parent goes first, so that a child started meanwhile inherits the core.
    taskset(parent, core);
    for (ProcessHandle child : parent.children().toList()) {
      taskset(child, core);
    }
  }

  private static void taskset(ProcessHandle process, int core)
      throws IOException, InterruptedException {
    try {
      output(List.of("taskset", "-apc", String.valueOf(core), String.valueOf(process.pid())));
    } catch (IOException e) {
      if (process.isAlive()) {
        throw e;
      }
    }
  }

  private List<Member> members() throws IOException, InterruptedException {
    return cluster("status")
        .lines()
        .map(Splitter.on(' ').omitEmptyStrings()::splitToList)
        .map(words -> new Member(words.get(0), words.get(1), Long.parseLong(words.get(3))))
        .toList();
  }

  private String cluster(String... words) throws IOException, InterruptedException {
    return output(
        Stream.of(List.of(px, "cluster"), List.of(words), List.of("--dir", folder))
            .flatMap(List::stream)
            .toList());
  }

  private static String output(List<String> command) throws IOException, InterruptedException {
    return Programs.output(new ProcessBuilder(command).redirectError(Redirect.INHERIT));
  }
}
