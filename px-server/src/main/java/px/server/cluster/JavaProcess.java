package px.server.cluster;

import com.google.common.base.Splitter;
import com.google.common.primitives.Longs;
import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import px.server.config.ConfigException;

/**
 * A JVM that outlives the command that started it. Its command line is kept in a file, and while
 * its pid file exists it is meant to run: the {@link Supervisor} needs to know nothing else.
 */
public record JavaProcess(Path folder, String name) {
  /** What a coordinator or a worker logs once it can take queries. */
  public static final String READY = "is ready";

  static final String PID = ".pid";

  private static final Duration START_PATIENCE = Duration.ofMinutes(2);
  private static final Duration STOP_PATIENCE = Duration.ofSeconds(20);
  private static final Duration POLL = Duration.ofMillis(20);

  /** A process that has been launched, and may not be ready yet. */
  record Launch(JavaProcess target, Process process, long logged) {
    void awaitReady() throws IOException, InterruptedException {
      long deadline = System.nanoTime() + START_PATIENCE.toNanos();
      while (true) {
        boolean alive = process.isAlive();
        String output = Logs.readFrom(target.log(), logged);
        if (alive && output.contains(READY)) {
          return;
        }
        if (!alive || System.nanoTime() > deadline) {
          throw new ConfigException(
              "could not start %s (see %s):%s"
                  .formatted(target.name(), target.log(), Logs.tail(output)));
        }
        Thread.sleep(POLL);
      }
    }
  }

  public Path configFile() {
    return file(".conf");
  }

  public Path log() {
    return folder.resolve("log").resolve(name + ".log");
  }

  /** Sets the words after {@code java}. Tells whether they are new. */
  boolean setArguments(List<String> arguments) throws IOException {
    String lines =
        arguments.stream()
            .map(word -> '"' + word.replace("\\", "\\\\").replace("\"", "\\\"") + "\"\n")
            .collect(Collectors.joining());
    return Folders.writePrivate(file(".args"), lines);
  }

  /** Starts it with this JVM's java and class path, in a session of its own where that can be. */
  Launch launch() throws IOException {
    var words = new ArrayList<String>();
    PostgresPrograms.onPath("setsid").ifPresent(setsid -> words.add(setsid.toString()));
    words.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    words.add("@" + file(".args"));
    var command = new ProcessBuilder(words).directory(folder.toFile()).redirectErrorStream(true);
    command.environment().put("CLASSPATH", classPath());
    long logged = Logs.size(log());
    Process process =
        command
            .redirectInput(new File("/dev/null"))
            .redirectOutput(Redirect.appendTo(log().toFile()))
            .start();
    Folders.writePrivate(file(PID), process.pid() + "\n");
    return new Launch(this, process, logged);
  }

  private static String classPath() {
    return Splitter.on(File.pathSeparatorChar)
        .splitToStream(System.getProperty("java.class.path"))
        .map(entry -> Path.of(entry).toAbsolutePath().toString())
        .collect(Collectors.joining(File.pathSeparator));
  }

  /** The process, if it runs. */
  public Optional<ProcessHandle> process() throws IOException {
    try {
      return Optional.ofNullable(Longs.tryParse(Files.readString(file(PID)).strip()))
          .flatMap(ProcessHandle::of)
          .filter(this::isThis);
    } catch (NoSuchFileException _) {
      return Optional.empty();
    }
  }

  private boolean isThis(ProcessHandle process) {
    return Programs.runsWith(process, file(".args"));
  }

  /** Asks the process to end, unless it is the caller, and kills it if it does not. */
  void stop() throws IOException, InterruptedException {
    Optional<ProcessHandle> running = process().filter(p -> !p.equals(ProcessHandle.current()));
    Files.deleteIfExists(file(PID));
    if (running.isPresent()) {
      ProcessHandle process = running.get();
      process.destroy();
      long deadline = System.nanoTime() + STOP_PATIENCE.toNanos();
      while (isThis(process)) {
        if (System.nanoTime() > deadline) {
          process.destroyForcibly();
        }
        Thread.sleep(POLL);
      }
    }
  }

  void deleteFiles() throws IOException {
    Files.deleteIfExists(configFile());
    Files.deleteIfExists(file(".args"));
  }

  private Path file(String suffix) {
    return PxProcesses.runFolder(folder).resolve(name + suffix);
  }
}
