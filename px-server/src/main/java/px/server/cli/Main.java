package px.server.cli;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.InvalidPathException;
import java.sql.SQLException;
import java.util.Objects;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;
import px.server.config.ConfigException;

/** The {@code px} command. */
@Command(
    name = "px",
    description = "Elastic parallel query for PostgreSQL.",
    mixinStandardHelpOptions = true,
    scope = ScopeType.INHERIT,
    versionProvider = Main.Version.class,
    subcommands = {
      DemoCommand.class,
      ClusterCommand.class,
      UpCommand.class,
      CheckCommand.class,
      CoordinatorCommand.class,
      WorkerCommand.class,
      PageCommand.class
    })
public final class Main {
  private Main() {}

  public static void main(String[] args) {
    Thread.setDefaultUncaughtExceptionHandler(Main::uncaught);
    System.exit(commandLine().execute(args));
  }

  /**
   * A query's threads turn a failed allocation into that query's error. Any other thread may have
   * left its work half done, so the process ends, to be started again.
   */
  private static void uncaught(Thread thread, Throwable error) {
    try {
      LoggerFactory.getLogger(Main.class).error("thread {} failed", thread.getName(), error);
    } finally {
      if (error instanceof OutOfMemoryError) {
        Runtime.getRuntime().halt(1);
      }
    }
  }

  static CommandLine commandLine() {
    return new CommandLine(new Main())
        .setExpandAtFiles(false)
        .setExecutionExceptionHandler((error, command, _) -> {
          command.getErr().println("px: " + describe(error));
          return 1;
        });
  }

  /** A failure that the user can mend gets one message; a fault of px keeps its stack trace. */
  private static String describe(Exception error) throws Exception {
    return switch (error) {
      case ConfigException e -> e.getMessage();
      case UncheckedIOException e -> describe(Objects.requireNonNull(e.getCause()));
      case AccessDeniedException e -> e.getFile() + ": Permission denied";
      case SQLException e -> String.valueOf(e.getMessage());
      case InvalidPathException e -> e.getMessage() + " (is the locale UTF-8?)";
      case IOException e -> e.toString();
      default -> throw error;
    };
  }

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      String version = Main.class.getPackage().getImplementationVersion();
      return new String[] {"px " + Objects.requireNonNullElse(version, "(unpackaged)")};
    }
  }
}
