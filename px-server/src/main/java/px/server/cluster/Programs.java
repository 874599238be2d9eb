package px.server.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import px.server.config.ConfigException;
import px.server.config.ServerUrl;

/** Runs other programs to their end. */
public final class Programs {
  private Programs() {}

  /** Feeds a program its input and returns its output, which a failure quotes. */
  public static String run(String name, ProcessBuilder command, String input)
      throws IOException, InterruptedException {
    Process process = command.redirectErrorStream(true).start();
    Thread.startVirtualThread(() -> feed(process, input));
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.waitFor() != 0) {
      throw new ConfigException(name + " failed:" + Logs.tail(output));
    }
    return output;
  }

  private static void feed(Process process, String input) {
    try (OutputStream stdin = process.getOutputStream()) {
      stdin.write(input.getBytes(UTF_8));
    } catch (IOException _) {
      // The program ended before it had read everything; its exit status says why.
    }
  }

  /** Points a libpq program at a server, and at no other whatever the user's variables say. */
  public static ProcessBuilder connectedTo(ServerUrl url, ProcessBuilder command) {
    var environment = withoutPgVariables(command).environment();
    environment.put("PGHOST", url.hosts().getFirst().host());
    environment.put("PGPORT", String.valueOf(url.hosts().getFirst().port()));
    environment.put("PGUSER", url.user());
    environment.put("PGDATABASE", url.database());
    url.password().ifPresent(password -> environment.put("PGPASSWORD", password));
    return command;
  }

  static ProcessBuilder withoutPgVariables(ProcessBuilder command) {
    command
        .environment()
        .keySet()
        .removeIf(name -> name.startsWith("PG") && !name.equals("PGDATA"));
    return command;
  }

  /** Whether the process runs, with this file on its command line: a number may be reused. */
  static boolean runsWith(ProcessHandle process, Path file) {
    return process.info().commandLine().orElse("").contains(file.toString());
  }
}
