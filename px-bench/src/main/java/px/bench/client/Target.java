package px.bench.client;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Properties;

/**
 * The database under test, reached through px and around it. The PG* variables point at px, as
 * {@code px cluster env} sets them.
 */
public record Target(String database, int pxPort, int primaryPort) {
  /** px's defaults, with the reason for any fallback. */
  private static final String PX =
      "SET polar_enable_px = on; SET polar_px_optimizer_trace_fallback = on";

  public static Target fromEnvironment(String database, OptionalInt primaryPort) {
    int port = Integer.parseInt(variable("PGPORT", "5433"));
    return new Target(database, port, primaryPort.orElse(port + 1));
  }

  public Target in(String otherDatabase) {
    return new Target(otherDatabase, pxPort, primaryPort);
  }

  /** A session through px, with PX on. */
  public JdbcClient px() throws SQLException {
    return px(Map.of());
  }

  public JdbcClient px(Map<String, String> driverProperties) throws SQLException {
    JdbcClient client = connect(pxPort, driverProperties);
    client.execute(PX);
    return client;
  }

  /** The same through psql. */
  public PsqlClient pxThroughPsql() throws SQLException {
    PsqlClient client = new PsqlClient(psql(pxPort));
    for (String setting : Splitter.on(';').split(PX)) {
      client.run(setting);
    }
    return client;
  }

  /** A session on the primary with its own settings. */
  public JdbcClient primary() throws SQLException {
    return connect(primaryPort, Map.of());
  }

  /** A session on the primary that runs queries serially or on every core. */
  public JdbcClient postgres(boolean parallel) throws SQLException {
    return postgres(parallel, Map.of());
  }

  public JdbcClient postgres(boolean parallel, Map<String, String> driverProperties)
      throws SQLException {
    JdbcClient client = connect(primaryPort, driverProperties);
    client.execute(
        "SET max_parallel_workers_per_gather = "
            + (parallel ? Runtime.getRuntime().availableProcessors() : 0));
    return client;
  }

  /** Runs a psql script on the primary. */
  public void runScript(Path script) throws IOException, InterruptedException {
    ProcessBuilder psql = psql(primaryPort);
    psql.command().addAll(List.of("-vON_ERROR_STOP=1", "-f", script.toString()));
    if (psql.inheritIO().start().waitFor() != 0) {
      throw new IOException("psql could not run " + script);
    }
  }

  private ProcessBuilder psql(int port) {
    ProcessBuilder psql =
        new ProcessBuilder(Programs.postgres("psql"), "-Xq", "-p", Integer.toString(port));
    psql.environment()
        .putAll(
            Map.of(
                "PGDATABASE",
                database,
                "PGHOST",
                variable("PGHOST", "localhost"),
                "PGUSER",
                variable("PGUSER", "postgres"),
                "PGCLIENTENCODING",
                "UTF8",
                "LC_ALL",
                "C"));
    return psql;
  }

  private JdbcClient connect(int port, Map<String, String> driverProperties) throws SQLException {
    Properties properties = new Properties();
    properties.setProperty("user", variable("PGUSER", "postgres"));
    properties.setProperty("password", variable("PGPASSWORD", ""));
    properties.putAll(driverProperties);
    String url =
        "jdbc:postgresql://%s:%d/%s"
            .formatted(
                variable("PGHOST", "localhost"),
                port,
                URLEncoder.encode(database, StandardCharsets.UTF_8));
    return new JdbcClient(DriverManager.getConnection(url, properties));
  }

  private static String variable(String name, String otherwise) {
    return System.getenv().getOrDefault(name, otherwise);
  }
}
