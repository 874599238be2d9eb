package px.bench;

import com.google.common.io.MoreFiles;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import px.bench.client.Target;

/** A PgBouncer in session mode, with its defaults otherwise, in front of the primary. */
record PgBouncer(Process process, int port, Path folder) implements AutoCloseable {
  static PgBouncer start(Target target) throws IOException, InterruptedException {
    int port;
    try (var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    Map<String, String> environment = System.getenv();
    Path folder = Files.createTempDirectory("px-pgbouncer");
    Files.writeString(
        folder.resolve("users"),
        "\"%s\" \"%s\"\n".formatted(environment.get("PGUSER"), environment.get("PGPASSWORD")));
    Files.writeString(
        folder.resolve("pgbouncer.ini"),
        """
        [databases]
        * = host=%s port=%d
        [pgbouncer]
        listen_addr = 127.0.0.1
        listen_port = %d
        unix_socket_dir =
        pool_mode = session
        max_client_conn = 1000
        default_pool_size = 1000
        auth_type = scram-sha-256
        auth_file = users
        """
            .formatted(environment.get("PGHOST"), target.primaryPort(), port));
    // In a session of its own, as px and PostgreSQL are: Linux shares the cores out by session.
    List<String> command = List.of("setsid", "pgbouncer", "pgbouncer.ini");
    if (System.getProperty("user.name").equals("root")) {
      Files.setOwner(
          folder,
          folder.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("nobody"));
      command = List.of("setsid", "pgbouncer", "--user=nobody", "pgbouncer.ini");
    }
    Path log = folder.resolve("log");
    Process process =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    while (!Files.readString(log).contains("process up")) {
      if (!process.isAlive()) {
        throw new IOException("PgBouncer did not start: " + Files.readString(log));
      }
      Thread.sleep(20);
    }
    return new PgBouncer(process, port, folder);
  }

  @Override
  public void close() throws IOException {
    process.destroyForcibly().onExit().join();
    MoreFiles.deleteRecursively(folder);
  }
}
