package px.server.cli;

import java.nio.file.Path;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The options of a command that runs one process from a file. */
final class ConfigOptions {
  @Option(names = "--config", required = true, paramLabel = "F", description = "Its configuration.")
  Path file = Path.of("");

  @Option(names = "--check", description = "Only check the file, and those that it names.")
  boolean checkOnly;

  @Spec(Spec.Target.MIXEE)
  CommandSpec command = CommandSpec.create();

  void reportValid() {
    command.commandLine().getOut().println(file + " is valid");
  }
}
