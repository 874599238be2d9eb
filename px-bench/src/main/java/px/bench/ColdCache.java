package px.bench;

import java.sql.SQLException;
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

  static void measure(Run run) throws SQLException {
    // PostgreSQL goes first, so that no filling runs beside it.
    AgainstPostgres postgres = AgainstPostgres.time(run);
    run.warmCompiler();
    try (JdbcClient px = run.target().px();
        JdbcClient primary = run.target().primary()) {
      postgres.report(px, AgainstPostgres.Ratio.TIME, () -> forget(primary));
    }
  }

  static void forget(JdbcClient primary) throws SQLException {
    primary.execute(String.join(";", primary.column(FORGET)));
  }
}
