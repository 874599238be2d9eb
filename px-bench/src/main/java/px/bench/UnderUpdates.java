package px.bench;

import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import px.bench.Workload.Query;
import px.bench.client.Answer;
import px.bench.client.Client;
import px.bench.client.JdbcClient;

/** The queries while rows are being updated, and what the queries cost the writers. */
final class UnderUpdates {
  private static final Duration QUIET_SPELL = Duration.ofSeconds(5);

  private record Toll(String beside, double rate, double median, double worst) {
    static Toll of(String beside, Writers writers) {
      return new Toll(
          beside, writers.rate(), writers.latencies().median(), writers.latencies().percentile(99));
    }
  }

  private UnderUpdates() {}

  static void measure(Run run, int perSecond) throws SQLException, InterruptedException {
    run.warmUp();
    long orders;
    try (JdbcClient primary = run.target().primary()) {
      orders = Long.parseLong(primary.value("SELECT count(*) FROM orders"));
    }
    List<Toll> tolls = new ArrayList<>();
    List<Postgres.Best> expected = new ArrayList<>();
    try (Writers writers = new Writers(run.target(), orders, perSecond)) {
      Thread.sleep(QUIET_SPELL);
      tolls.add(Toll.of("nothing", writers));
    }
    try (Writers writers = new Writers(run.target(), orders, perSecond)) {
      for (Query query : run.queries()) {
        expected.add(Postgres.time(run, query));
      }
      tolls.add(Toll.of("PostgreSQL", writers));
    }
    try (Writers writers = new Writers(run.target(), orders, perSecond);
        JdbcClient px = run.target().px()) {
      // px comes to its steady state: it has had no query to make it notice the earlier updates.
      run.warmCompiler();
      onPx(run, px, expected);
      tolls.add(Toll.of("px", writers));
    }
    run.report().table("writers beside", "updates/s", "median ms", "99th percentile ms");
    tolls.forEach(
        toll -> run.report().row(toll.beside(), toll.rate(), toll.median(), toll.worst()));
  }

  private static void onPx(Run run, Client px, List<Postgres.Best> expected) throws SQLException {
    run.report().table("query", "px ms", "PostgreSQL ms", "x PostgreSQL", "route");
    Samples ratios = new Samples();
    for (int q = 0; q < expected.size(); q++) {
      Query query = run.queries().get(q);
      Samples times = new Samples();
      Set<String> routes = new LinkedHashSet<>();
      for (int i = 0; i < run.runs(); i++) {
        String sql = query.sql(run.variants().get(i));
        Answer answer = px.run(sql);
        times.add(answer.millis());
        routes.add(Run.route(px, sql, answer));
        run.report().check(query.name(), answer.differenceFrom(expected.get(q).answers().get(i)));
      }
      double ratio = expected.get(q).millis() / times.median();
      ratios.add(ratio);
      run.report()
          .row(
              query.name(),
              times.median(),
              expected.get(q).millis(),
              ratio,
              String.join("; ", routes));
    }
    run.report().row("geometric mean", "", "", ratios.geometricMean(), "");
  }
}
