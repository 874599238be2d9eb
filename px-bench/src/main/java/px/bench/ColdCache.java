package px.bench;

import java.sql.SQLException;
import java.util.List;
import px.bench.Workload.Query;
import px.bench.client.JdbcClient;

/** Each query with nothing of its tables in the cache, while the cache fills behind it. */
final class ColdCache {
  /**
   * Writes a column's catalog row anew and changes nothing in it, which gives the table new cache
   * keys.
   */
  private static final String FORGET =
      """
      SELECT format('ALTER TABLE %s ALTER %I SET STATISTICS -1', attrelid::regclass, attname)
      FROM pg_attribute JOIN pg_stat_user_tables ON relid = attrelid WHERE attnum = 1
      """;

  private ColdCache() {}

  static void measure(Run run, List<String> replicas) throws SQLException {
    run.warmCompiler();
    try (JdbcClient px = run.target().px();
        JdbcClient primary = run.target().primary()) {
      AgainstPostgres.Baseline baseline =
          query -> {
            // This also ends the last query's filling, which would slow PostgreSQL.
            forget(primary);
            loadPages(run, query, replicas);
            return Postgres.time(run, query);
          };
      new AgainstPostgres(run, baseline)
          .report(px, AgainstPostgres.Ratio.TIME, () -> forget(primary));
    }
  }

  /** The untimed run that the primary gets too: only px's cache is to be cold. */
  private static void loadPages(Run run, Query query, List<String> replicas) throws SQLException {
    try (JdbcClient px = run.target().px()) {
      for (String replica : replicas) {
        px.execute("SET polar_px_use_cache = off; SET polar_px_nodes = '%s'".formatted(replica));
        px.run(query.sql(0));
      }
    }
  }

  static void forget(JdbcClient primary) throws SQLException {
    primary.execute(String.join(";", primary.column(FORGET)));
  }
}
