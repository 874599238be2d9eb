package px.bench;

import java.sql.SQLException;
import java.util.List;
import px.bench.Workload.Query;
import px.bench.client.Answer;
import px.bench.client.JdbcClient;

/** Queries that take PostgreSQL almost no time, and so show what px adds. */
final class Latency {
  private static final int REPEATS = 200;

  /** Without an order any ten rows are right, so LIMIT is checked by its count alone. */
  private record Case(Query query, boolean anyRows) {}

  private static final List<Case> CASES =
      List.of(
          new Case(
              new Query(
                  "trivial",
                  n -> "/*+ PX() */ SELECT count(*) FROM nation WHERE n_nationkey < " + n),
              false),
          new Case(
              new Query(
                  "LIMIT 10",
                  n -> "SELECT * FROM lineitem WHERE l_partkey <> %d LIMIT 10".formatted(n)),
              true),
          new Case(
              new Query(
                  "LIMIT 10, hinted",
                  n ->
                      "/*+ PX() */ SELECT * FROM lineitem WHERE l_partkey <> %d LIMIT 10"
                          .formatted(n)),
              true),
          new Case(
              new Query("key lookup", n -> "SELECT * FROM orders WHERE o_orderkey = " + n), false),
          new Case(
              new Query(
                  "indexed range",
                  n ->
                      "SELECT sum(l_quantity) FROM lineitem WHERE l_orderkey BETWEEN %d AND %<d + 20000"
                          .formatted(n)),
              false));

  private Latency() {}

  static void measure(Run run) throws SQLException {
    run.report().table("query", "px ms", "PostgreSQL ms", "added ms", "px / PostgreSQL", "route");
    try (JdbcClient px = run.target().px();
        JdbcClient postgres = run.target().postgres(false)) {
      // To give a reason each time, px would have to probe even the shapes that it knows.
      px.execute("RESET polar_px_optimizer_trace_fallback");
      px.execute("SELECT polar_px_prewarm()");
      for (Case each : CASES) {
        Samples own = new Samples();
        Samples theirs = new Samples();
        String route = "";
        for (int n = -run.warmups() * REPEATS; n < run.runs() * REPEATS; n++) {
          String sql = each.query().sql(Math.abs(n));
          Answer answer = px.run(sql);
          Answer expected = postgres.run(sql);
          if (!each.anyRows() || answer.rows().size() != expected.rows().size()) {
            run.report().check(each.query().name(), answer.differenceFrom(expected));
          }
          if (n >= 0) {
            own.add(answer.millis());
            theirs.add(expected.millis());
            route = n == 0 ? Run.route(px, sql, answer) : route;
          }
        }
        run.report()
            .row(
                each.query().name(),
                own.median(),
                theirs.median(),
                own.median() - theirs.median(),
                own.median() / theirs.median(),
                route);
      }
    }
  }
}
