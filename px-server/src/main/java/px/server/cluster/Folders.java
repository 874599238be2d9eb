package px.server.cluster;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.attribute.PosixFilePermissions.asFileAttribute;
import static java.nio.file.attribute.PosixFilePermissions.fromString;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The few things that a cluster does to its files. */
public final class Folders {
  private Folders() {}

  /** Creates a folder that only its owner can enter, unless it exists. */
  static Path createPrivate(Path folder) throws IOException {
    return Files.createDirectories(folder, asFileAttribute(fromString("rwx------")));
  }

  /** Replaces a file in one step, for its owner's eyes only. Tells whether the text is new. */
  static boolean writePrivate(Path file, String text) throws IOException {
    if (Files.exists(file) && Files.readString(file).equals(text)) {
      return false;
    }
    Path draft = Files.createTempFile(file.getParent(), "draft", "");
    Files.move(Files.writeString(draft, text), file, ATOMIC_MOVE);
    return true;
  }

  public static void delete(Path folder) throws IOException {
    if (Files.exists(folder)) {
      MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
    }
  }
}
