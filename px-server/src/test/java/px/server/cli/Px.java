package px.server.cli;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import px.server.testing.TestCluster.Ended;

/** Runs the px command. */
final class Px {
  private Px() {}

  /** In this JVM, for a command that ends by itself. */
  static Ended run(String... arguments) {
    var output = new StringWriter();
    var writer = new PrintWriter(output, true);
    int status = Main.commandLine().setOut(writer).setErr(writer).execute(arguments);
    return new Ended(status, output.toString());
  }

  /** The words that run it in a JVM of its own. */
  static List<String> command(String... arguments) {
    var words = new ArrayList<String>();
    words.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    words.addAll(List.of("-XX:TieredStopAtLevel=1", "--enable-native-access=ALL-UNNAMED"));
    words.addAll(List.of("-cp", System.getProperty("java.class.path"), Main.class.getName()));
    words.addAll(List.of(arguments));
    return words;
  }
}
