package px.server.cluster;

import com.google.common.base.Splitter;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import px.server.config.ConfigException;

/** The folder with PostgreSQL's server programs. */
public record PostgresPrograms(Path folder) {
  /** The variable that names the folder when no option does. */
  public static final String VARIABLE = "PX_PG_BIN";

  public static final int OLDEST_VERSION = 15;
  public static final int NEWEST_VERSION = 18;

  private static final Pattern VERSION = Pattern.compile("\\(PostgreSQL\\) ([0-9]+)");

  public static PostgresPrograms in(Path folder) {
    if (!holdsServer(folder)) {
      throw new ConfigException(
          "\"%s\" does not hold PostgreSQL's initdb, pg_ctl, pg_basebackup and psql"
              .formatted(folder));
    }
    return new PostgresPrograms(folder.toAbsolutePath().normalize());
  }

  /** The folder of {@link #VARIABLE}, else one on the PATH, else the newest packaged one. */
  public static PostgresPrograms find() {
    String chosen = System.getenv(VARIABLE);
    if (chosen != null && !chosen.isEmpty()) {
      return in(Path.of(chosen));
    }
    Stream<Path> packaged =
        IntStream.iterate(NEWEST_VERSION, v -> v >= OLDEST_VERSION, v -> v - 1)
            .boxed()
            .flatMap(version ->
                Stream.of(
                    Path.of("/usr/lib/postgresql/" + version + "/bin"),
                    Path.of("/usr/pgsql-" + version + "/bin"),
                    Path.of("/opt/homebrew/opt/postgresql@" + version + "/bin")));
    return Stream.concat(searchPath(), packaged)
        .filter(PostgresPrograms::holdsServer)
        .findFirst()
        .map(PostgresPrograms::in)
        .orElseThrow(() ->
            new ConfigException(
                "could not find PostgreSQL's server programs; install PostgreSQL %d or later,"
                        .formatted(OLDEST_VERSION)
                    + " or name their folder with --pg-bin"));
  }

  /** A program on the PATH. */
  static Optional<Path> onPath(String program) {
    return searchPath().map(f -> f.resolve(program)).filter(Files::isExecutable).findFirst();
  }

  private static Stream<Path> searchPath() {
    return Splitter.on(File.pathSeparatorChar)
        .omitEmptyStrings()
        .splitToStream(System.getenv().getOrDefault("PATH", ""))
        .map(Path::of);
  }

  private static boolean holdsServer(Path folder) {
    return Stream.of("initdb", "pg_ctl", "pg_basebackup", "psql")
        .allMatch(program -> Files.isExecutable(folder.resolve(program)));
  }

  public String program(String name) {
    return folder.resolve(name).toString();
  }

  public int majorVersion() throws IOException, InterruptedException {
    String output = Programs.run("pg_ctl", new ProcessBuilder(program("pg_ctl"), "--version"), "");
    Matcher version = VERSION.matcher(output);
    return version.find() ? Integer.parseInt(version.group(1)) : 0;
  }
}
