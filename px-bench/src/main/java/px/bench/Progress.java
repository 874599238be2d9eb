package px.bench;

import java.io.Console;
import java.util.Optional;

/**
 * Says on standard error what is going on: in one line on a terminal, and otherwise a line for each
 * step.
 */
final class Progress {
  private static final int BAR = 30;

  private final boolean terminal =
      Optional.ofNullable(System.console()).filter(Console::isTerminal).isPresent();
  private String lastStep = "";

  void show(String step) {
    print(step, "");
  }

  void show(String step, double done) {
    int filled = (int) (done * BAR);
    print(
        step,
        " [%s%s] %3.0f%%".formatted("#".repeat(filled), " ".repeat(BAR - filled), done * 100));
  }

  /** Makes room for other output. */
  void clear() {
    if (terminal) {
      System.err.print("\r\033[K");
    }
  }

  private void print(String step, String bar) {
    clear();
    if (terminal) {
      System.err.print(step + bar);
    } else if (!step.equals(lastStep)) {
      System.err.println(step);
    }
    lastStep = step;
  }
}
