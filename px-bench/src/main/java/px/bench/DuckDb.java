package px.bench;

import static java.util.stream.Collectors.joining;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import org.postgresql.PGConnection;
import px.bench.client.JdbcClient;
import px.bench.client.Target;
import px.bench.tpch.TpchData;

/** DuckDB in this process, on its own in-memory copy of the TPC-H tables. */
final class DuckDb {
  private DuckDb() {}

  static JdbcClient copyOf(Target target, Progress progress) throws SQLException, IOException {
    JdbcClient duck = new JdbcClient(DriverManager.getConnection("jdbc:duckdb:"));
    duck.execute("SET threads = " + Runtime.getRuntime().availableProcessors());
    Path file = Files.createTempFile("px-bench", ".csv");
    try (JdbcClient primary = target.primary()) {
      for (TpchData.Table table : TpchData.TABLES) {
        progress.show("copying " + table.name() + " to DuckDB");
        // The cast drops the padding of char(n), which DuckDB would take for data.
        String columns =
            table
                .columns()
                .lines()
                .map(
                    line -> line.replaceFirst("^(\\w+) char.*", "$1::text").replaceFirst(" .*", ""))
                .collect(joining(", "));
        try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file))) {
          primary
              .connection()
              .unwrap(PGConnection.class)
              .getCopyAPI()
              .copyOut(
                  "COPY (SELECT %s FROM %s) TO STDOUT (FORMAT csv)"
                      .formatted(columns, table.name()),
                  out);
        }
        duck.execute(table.createSql());
        duck.execute(
            "COPY %s FROM '%s' (FORMAT csv, HEADER false)"
                .formatted(table.name(), file.toString().replace("'", "''")));
      }
    } finally {
      Files.delete(file);
    }
    duck.execute("ANALYZE");
    return duck;
  }
}
