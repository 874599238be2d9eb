package px.bench.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Path;

/** Finds and runs the other programs that a benchmark needs. */
public final class Programs {
  private Programs() {}

  /** One of PostgreSQL's programs: in {@code PX_PG_BIN}, or else on the PATH. */
  public static String postgres(String name) {
    return Path.of(System.getenv().getOrDefault("PX_PG_BIN", ""), name).toString();
  }

  /** Runs a program to its end. The caller redirects standard error, which nothing here drains. */
  public static String output(ProcessBuilder program) throws IOException, InterruptedException {
    return output(program.start(), String.join(" ", program.command()));
  }

  /** Waits for one that has been started. */
  public static String output(Process process, String name)
      throws IOException, InterruptedException {
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.waitFor() != 0) {
      throw new IOException((name + " failed\n" + output).strip());
    }
    return output;
  }
}
