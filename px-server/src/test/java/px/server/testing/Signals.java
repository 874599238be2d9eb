package px.server.testing;

import java.util.List;
import java.util.stream.Collectors;

/** Sends the signals that Java has no call for. */
public final class Signals {
  private Signals() {}

  /** Passes over a process that has ended. */
  public static void send(String name, List<ProcessHandle> processes) {
    String pids =
        processes.stream()
            .map(process -> Long.toString(process.pid()))
            .collect(Collectors.joining(" "));
    TestCluster.run(new ProcessBuilder("sh", "-c", "kill -%s %s".formatted(name, pids)), "");
  }
}
