package px.server.cli;

import java.nio.file.Path;
import picocli.CommandLine.Option;

/** The options of a command that runs one process from a file. */
final class ConfigOptions {
  @Option(names = "--config", required = true, paramLabel = "F", description = "Its configuration.")
  Path file = Path.of("");

  @Option(names = "--check", description = "Only read the file, and print what it says.")
  boolean checkOnly;
}
