package px.server.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.UUID;
import px.server.cluster.LocalCluster;

/** A folder for processes that end with this command, however it ends. */
final class Throwaway {
  private Throwaway() {}

  static Path folder(String purpose) {
    String name = "px-" + purpose + "-" + UUID.randomUUID().toString().substring(0, 13);
    Path folder = Path.of(System.getProperty("java.io.tmpdir"), name);
    Runtime.getRuntime().addShutdownHook(new Thread(() -> destroy(folder)));
    return folder;
  }

  private static void destroy(Path folder) {
    try {
      LocalCluster.destroy(folder);
    } catch (IOException | InterruptedException e) {
      System.err.println("px: could not remove " + folder + ": " + e);
    }
  }
}
