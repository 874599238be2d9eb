package px.server.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Reads what a program printed, to quote it when the program fails. */
final class Logs {
  private static final int TAIL_LINES = 12;

  private Logs() {}

  static long size(Path log) throws IOException {
    return Files.exists(log) ? Files.size(log) : 0;
  }

  /** What was written to a log after it had this size. */
  static String readFrom(Path log, long offset) throws IOException {
    try (var in = Files.newInputStream(log)) {
      in.skipNBytes(offset);
      return new String(in.readAllBytes(), UTF_8);
    }
  }

  /** The last lines of a program's output, indented to stand under a message. */
  static String tail(String output) {
    List<String> lines = output.lines().filter(line -> !line.startsWith("\tat ")).toList();
    List<String> last = lines.subList(Math.max(0, lines.size() - TAIL_LINES), lines.size());
    return "\n" + String.join("\n", last).indent(2).stripTrailing();
  }
}
