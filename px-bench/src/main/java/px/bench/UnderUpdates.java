package px.bench;

import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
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
    AgainstPostgres postgres;
    try (Writers writers = new Writers(run.target(), orders, perSecond)) {
      Thread.sleep(QUIET_SPELL);
      tolls.add(Toll.of("nothing", writers));
    }
    try (Writers writers = new Writers(run.target(), orders, perSecond)) {
      postgres = AgainstPostgres.time(run);
      tolls.add(Toll.of("PostgreSQL", writers));
    }
    try (Writers writers = new Writers(run.target(), orders, perSecond);
        JdbcClient px = run.target().px()) {
      // px comes to its steady state: it has had no query to make it notice the earlier updates.
      run.warmCompiler();
      postgres.report(px, AgainstPostgres.Ratio.SPEED, () -> {});
      tolls.add(Toll.of("px", writers));
    }
    run.report().table("writers beside", "updates/s", "median ms", "99th percentile ms");
    tolls.forEach(
        toll -> run.report().row(toll.beside(), toll.rate(), toll.median(), toll.worst()));
  }
}
