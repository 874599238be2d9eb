package px.server.cli;

import java.util.ArrayList;
import java.util.List;
import px.server.cluster.Programs;
import px.server.testing.Unchecked;

/** Hosts 1 to n, each a network namespace, on a switch that has no way out. Needs root. */
final class Hosts implements AutoCloseable {
  private static final int SWITCH = 0;

  private final String prefix = "px" + ProcessHandle.current().pid() + "-";
  private final List<String> namespaces = new ArrayList<>();

  void create(int count) {
    addNamespace(SWITCH);
    ip(SWITCH, "link add lan up type bridge");
    for (int host = 1; host <= count; host++) {
      addNamespace(host);
      ip(
          SWITCH,
          "link add port%d up master lan type veth peer name eth0 netns %s"
              .formatted(host, prefix + host));
      ip(host, "address add %s/24 dev eth0".formatted(address(host)));
      ip(host, "link set eth0 up");
      ip(host, "link set lo up");
    }
  }

  static String address(int host) {
    return "192.0.2." + host;
  }

  /** The same command, run on a host. */
  ProcessBuilder on(int host, ProcessBuilder command) {
    var words = new ArrayList<>(List.of("ip", "netns", "exec", prefix + host));
    words.addAll(command.command());
    return command.command(words);
  }

  private void addNamespace(int host) {
    ip("netns add " + prefix + host);
    namespaces.add(prefix + host);
  }

  private void ip(int host, String arguments) {
    ip("-n " + prefix + host + " " + arguments);
  }

  private static void ip(String arguments) {
    Unchecked.run(
        () -> Programs.run("ip", new ProcessBuilder(("ip " + arguments).split(" ", -1)), ""));
  }

  @Override
  public void close() {
    namespaces.forEach(name -> ip("netns delete " + name));
  }
}
