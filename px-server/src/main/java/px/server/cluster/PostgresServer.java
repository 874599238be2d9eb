package px.server.cluster;

import com.google.common.primitives.Longs;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import px.server.config.Address;
import px.server.config.ConfigException;
import px.server.config.ConfigSyntax;
import px.server.config.ServerUrl;

/** One PostgreSQL server of a local cluster: its data folder, its log and its process. */
public record PostgresServer(
    String name, Path data, Path log, Address address, PostgresPrograms programs) {

  private static final String SETTINGS_FILE = "px.conf";

  /** Makes a new primary whose superuser is {@code postgres}. */
  void initialize(String password, boolean durable) throws IOException, InterruptedException {
    ServerAccount.createDataFolder(data);
    try {
      initdb(password, durable, "--locale-provider=icu", "--icu-locale=en-US");
    } catch (ConfigException e) {
      if (!e.getMessage().contains("ICU is not supported")) {
        throw e;
      }
      System.err.println("px: this PostgreSQL was built without ICU, so text sorts by code point");
      initdb(password, durable);
    }
    String conf = Files.readString(data.resolve("postgresql.conf"));
    ServerAccount.write(data, "postgresql.conf", conf + "include '" + SETTINGS_FILE + "'\n");
  }

  private void initdb(String password, boolean durable, String... collation)
      throws IOException, InterruptedException {
    // initdb wants an empty folder, so it gets the password through a pipe of its own user.
    var words =
        new ArrayList<>(List.of("sh", "-c", "cat | \"$@\"", "sh", programs.program("initdb")));
    words.addAll(List.of("--username=postgres", "--pwfile=/dev/stdin", "--auth=scram-sha-256"));
    words.addAll(List.of("--encoding=UTF8", "--locale=C.UTF-8"));
    words.addAll(List.of(collation));
    words.add(durable ? "--no-instructions" : "--no-sync");
    Programs.run(
        "initdb", ServerAccount.command(data, words.toArray(String[]::new)), password + "\n");
  }

  /** Makes a new replica of a running primary, with a slot of this name. */
  void copyFrom(ServerUrl primary, String slot, boolean durable)
      throws IOException, InterruptedException {
    ServerAccount.createDataFolder(data);
    ProcessBuilder backup =
        ServerAccount.command(
            data,
            programs.program("pg_basebackup"),
            "--pgdata=@DATA@",
            "--checkpoint=fast",
            "--create-slot",
            "--slot=" + slot,
            "--no-manifest",
            durable ? "--no-password" : "--no-sync");
    Programs.run("pg_basebackup", Programs.connectedTo(primary, backup), "");
    ServerAccount.write(data, "standby.signal", "");
  }

  /** Replaces the settings that px gives the server. Tells whether they are new. */
  boolean configure(Map<String, String> settings) throws IOException {
    String header = "# Written by px cluster start; change it with --set or ALTER SYSTEM.\n";
    return ServerAccount.write(data, SETTINGS_FILE, header + ConfigSyntax.format(settings));
  }

  /** Starts the server, unless it runs, and waits until it takes connections. */
  public void start() throws IOException, InterruptedException {
    if (process().isPresent()) {
      return;
    }
    Ports.requireFree(address.port(), name + "'s PostgreSQL");
    pgCtl("start", "--timeout=600");
  }

  /** Stops the server in one of pg_ctl's modes, {@code fast} or {@code immediate}. */
  public void stop(String mode) throws IOException, InterruptedException {
    if (process().isPresent()) {
      pgCtl("stop", "--mode=" + mode);
    }
  }

  private void pgCtl(String action, String option) throws IOException, InterruptedException {
    long logged = Logs.size(log);
    Process pgCtl =
        ServerAccount.command(data, programs.program("pg_ctl"), action, "--silent", option)
            .redirectErrorStream(true)
            .redirectOutput(Redirect.appendTo(log.toFile()))
            .start();
    if (pgCtl.waitFor() != 0) {
      throw new ConfigException(
          "could not %s the PostgreSQL server of %s:%s"
              .formatted(action, name, Logs.tail(Logs.readFrom(log, logged))));
    }
  }

  public boolean isReplica() {
    return Files.exists(data.resolve("standby.signal"));
  }

  /** The postmaster, if it runs. */
  public Optional<ProcessHandle> process() throws IOException {
    try (Stream<String> lines = Files.lines(data.resolve("postmaster.pid"))) {
      return lines
          .findFirst()
          .map(Longs::tryParse)
          .flatMap(ProcessHandle::of)
          .filter(process -> Programs.runsWith(process, Path.of("/postgres")));
    } catch (NoSuchFileException _) {
      return Optional.empty();
    }
  }
}
