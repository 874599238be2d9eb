package px.server.cluster;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/** Lets one command at a time, or the supervisor, change a cluster's folder. */
final class FolderLock {
  static final String FILE = "px.lock";

  private FolderLock() {}

  interface Change {
    void make() throws IOException, InterruptedException;
  }

  /** Synchronized, because a file lock keeps out other processes but not other threads. */
  static synchronized void hold(Path folder, Change change)
      throws IOException, InterruptedException {
    try (var channel = FileChannel.open(folder.resolve(FILE), CREATE, WRITE);
        var _ = channel.lock()) {
      change.make();
    }
  }
}
