package px.server.cluster;

import com.sun.security.auth.module.UnixSystem;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileOwnerAttributeView;
import java.nio.file.attribute.UserPrincipal;
import java.nio.file.attribute.UserPrincipalLookupService;
import java.nio.file.attribute.UserPrincipalNotFoundException;
import java.util.ArrayList;
import java.util.List;

/**
 * The account that PostgreSQL runs under: the user's own, or for root, whom PostgreSQL refuses,
 * {@code postgres} or {@code nobody}.
 */
final class ServerAccount {
  private static final boolean ROOT = new UnixSystem().getUid() == 0;

  private ServerAccount() {}

  /** Creates a server's empty data folder. */
  static void createDataFolder(Path data) throws IOException {
    Folders.createPrivate(data);
    if (ROOT) {
      Files.setOwner(data, unprivileged());
    }
  }

  private static UserPrincipal unprivileged() throws IOException {
    UserPrincipalLookupService users = FileSystems.getDefault().getUserPrincipalLookupService();
    try {
      return users.lookupPrincipalByName("postgres");
    } catch (UserPrincipalNotFoundException _) {
      return users.lookupPrincipalByName("nobody");
    }
  }

  /** Writes a file for the server into its data folder. Tells whether the text is new. */
  static boolean write(Path data, String name, String text) throws IOException {
    Path file = data.resolve(name);
    boolean changed = Folders.writePrivate(file, text);
    if (changed && ROOT) {
      Files.getFileAttributeView(file, FileOwnerAttributeView.class, LinkOption.NOFOLLOW_LINKS)
          .setOwner(Files.getOwner(data));
    }
    return changed;
  }

  /** The command as the data folder's owner. {@code @DATA@} in it stands for that folder. */
  static ProcessBuilder command(Path data, String... program)
      throws IOException, InterruptedException {
    var words = new ArrayList<String>();
    String path = data.toString();
    if (ROOT) {
      String user = Files.getOwner(data).getName();
      String group = Programs.run("id", new ProcessBuilder("id", "-g", user), "").strip();
      List<String> asUser = List.of("setpriv", "--reuid", user, "--regid", group, "--clear-groups");
      if (!canEnter(asUser, data)) {
        // Under a folder such as /root, hand over the open data folder and nothing around it.
        words.addAll(List.of("sh", "-c", "exec \"$@\" 9<\"$0\"", path));
        path = "/proc/self/fd/9";
      }
      words.addAll(asUser);
    }
    for (String word : program) {
      words.add(word.replace("@DATA@", path));
    }
    var command = Programs.withoutPgVariables(new ProcessBuilder(words));
    command.environment().put("PGDATA", path);
    command.environment().put("HOME", path);
    return command.directory(data.getRoot().toFile());
  }

  private static boolean canEnter(List<String> asUser, Path folder)
      throws IOException, InterruptedException {
    var test = new ArrayList<>(asUser);
    test.addAll(List.of("test", "-x", folder.toString()));
    return new ProcessBuilder(test).start().waitFor() == 0;
  }
}
