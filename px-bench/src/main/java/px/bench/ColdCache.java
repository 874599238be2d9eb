package px.bench;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import px.bench.Workload.Query;
import px.bench.client.Answer;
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
    List<Postgres.Best> expected = new ArrayList<>();
    for (Query query : run.queries()) {
      expected.add(Postgres.time(run, query));
    }
    run.warmCompiler();
    run.report().table("query", "px ms", "PostgreSQL ms", "px / PostgreSQL", "route");
    Samples ratios = new Samples();
    try (JdbcClient px = run.target().px();
        JdbcClient primary = run.target().primary()) {
      for (int q = 0; q < expected.size(); q++) {
        Query query = run.queries().get(q);
        Samples times = new Samples();
        Set<String> routes = new LinkedHashSet<>();
        for (int i = 0; i < run.runs(); i++) {
          String sql = query.sql(run.variants().get(i));
          forget(primary);
          Answer answer = px.run(sql);
          times.add(answer.millis());
          run.report().check(query.name(), answer.differenceFrom(expected.get(q).answers().get(i)));
          forget(primary);
          routes.add(Run.route(px, sql, answer));
        }
        double ratio = times.median() / expected.get(q).millis();
        ratios.add(ratio);
        run.report()
            .row(
                query.name(),
                times.median(),
                expected.get(q).millis(),
                ratio,
                String.join("; ", routes));
      }
    }
    run.report().row("geometric mean", "", "", ratios.geometricMean(), "");
  }

  static void forget(JdbcClient primary) throws SQLException {
    primary.execute(String.join(";", primary.column(FORGET)));
  }
}
