package px.bench;

import java.io.IOException;
import java.io.Writer;
import java.time.Duration;
import java.util.List;

/** Lets processes run one at a time, so briefly that the machine's drift touches them alike. */
final class Turns {
  private static final Duration TURN = Duration.ofMillis(100);

  private Turns() {}

  /** Returns after that time, with all of them running again. */
  static void take(List<Process> processes, Duration time)
      throws IOException, InterruptedException {
    // One shell sends all signals, since starting a program for each would take from the turns.
    try (Writer shell = new ProcessBuilder("sh").start().outputWriter()) {
      try {
        signal(shell, "STOP", processes);
        long end = System.nanoTime() + time.toNanos();
        for (int turn = 0; System.nanoTime() < end; turn++) {
          List<Process> next = List.of(processes.get(turn % processes.size()));
          signal(shell, "CONT", next);
          Thread.sleep(TURN);
          signal(shell, "STOP", next);
        }
      } finally {
        signal(shell, "CONT", processes);
      }
    }
  }

  private static void signal(Writer shell, String name, List<Process> processes)
      throws IOException {
    for (Process process : processes) {
      shell.write("kill -%s %d\n".formatted(name, process.pid()));
    }
    shell.flush();
  }
}
