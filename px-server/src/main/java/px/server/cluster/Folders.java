package px.server.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.attribute.PosixFilePermissions.asFileAttribute;
import static java.nio.file.attribute.PosixFilePermissions.fromString;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;

/** The few things that a cluster does to its files. */
public final class Folders {
  private static final int TAIL_LINES = 12;
  private static final SecureRandom RANDOM = new SecureRandom();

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

  static String newSecret() {
    byte[] bytes = new byte[16];
    RANDOM.nextBytes(bytes);
    return HexFormat.of().formatHex(bytes);
  }
}
