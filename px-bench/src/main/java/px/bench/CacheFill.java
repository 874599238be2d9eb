package px.bench;

import java.io.IOException;
import java.io.OutputStream;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.postgresql.PGConnection;
import px.bench.client.JdbcClient;
import px.bench.tpch.TpchData;

/** What it costs to put all the tables in the cache, against a bare binary COPY of them. */
final class CacheFill {
  /** Workers report their caches from time to time. */
  private static final Duration REPORT_DELAY = Duration.ofSeconds(3);

  private CacheFill() {}

  static void measure(Run run) throws SQLException, IOException, InterruptedException {
    Samples copy = new Samples();
    Samples fill = new Samples();
    try (JdbcClient px = run.target().px();
        JdbcClient primary = run.target().primary()) {
      primary.execute("SET max_parallel_workers_per_gather = 0");
      for (int i = 0; i < run.runs(); i++) {
        run.progress().show("copying and filling", (double) i / run.runs());
        long start = System.nanoTime();
        for (TpchData.Table table : TpchData.TABLES) {
          primary
              .connection()
              .unwrap(PGConnection.class)
              .getCopyAPI()
              .copyOut(
                  "COPY %s TO STDOUT (FORMAT binary)".formatted(table.name()),
                  OutputStream.nullOutputStream());
        }
        copy.add((System.nanoTime() - start) / 1e6);
        ColdCache.forget(primary);
        fill.add(px.run("SELECT polar_px_prewarm()").millis());
      }
      run.report().table("all tables", "prewarm ms", "COPY ms", "prewarm / COPY");
      run.report().row("", fill.median(), copy.median(), fill.median() / copy.median());

      px.execute("CREATE EXTENSION IF NOT EXISTS polar_monitor");
      Thread.sleep(REPORT_DELAY);
      run.report().table("node", "cached MB");
      for (List<String> node :
          px.run(
                  "SELECT coalesce(node, 'all'), sum(bytes) / 1048576.0 FROM polar_px_cache WHERE"
                      + " datname = current_database() GROUP BY ROLLUP (node) ORDER BY node")
              .rows()) {
        run.report().row(node.getFirst(), Double.parseDouble(node.getLast()));
      }
    }
  }
}
