package px.bench;

import java.sql.SQLException;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import px.bench.Workload.Query;
import px.bench.client.Answer;
import px.bench.client.Client;

/** Times px against PostgreSQL's time for each query. */
record AgainstPostgres(Run run, Baseline baseline) {
  interface Baseline {
    Postgres.Best of(Query query) throws SQLException;
  }

  /** Which way round the table gives the ratio. */
  enum Ratio {
    TIME("px / PostgreSQL"),
    SPEED("x PostgreSQL");

    private final String heading;

    Ratio(String heading) {
      this.heading = heading;
    }
  }

  /** What to do, untimed, before each statement on px. */
  interface Preparation {
    void run() throws SQLException;
  }

  /** Runs all queries on PostgreSQL now. */
  static AgainstPostgres time(Run run) throws SQLException {
    Map<Query, Postgres.Best> expected = new HashMap<>();
    for (Query query : run.queries()) {
      expected.put(query, Postgres.time(run, query));
    }
    return new AgainstPostgres(run, query -> Objects.requireNonNull(expected.get(query)));
  }

  /** Times and checks each query on px, and prints the table. */
  void report(Client px, Ratio form, Preparation before) throws SQLException {
    run.report().table("query", "px ms", "PostgreSQL ms", form.heading, "route");
    Samples ratios = new Samples();
    for (Query query : run.queries()) {
      Postgres.Best postgres = baseline.of(query);
      Samples times = new Samples();
      Set<String> routes = new LinkedHashSet<>();
      for (int i = 0; i < run.runs(); i++) {
        String sql = query.sql(run.variants().get(i));
        before.run();
        Answer answer = px.run(sql);
        times.add(answer.millis());
        before.run();
        routes.add(Run.route(px, sql, answer));
        run.report().check(query.name(), answer.differenceFrom(postgres.answers().get(i)));
      }
      double ratio =
          form == Ratio.TIME
              ? times.median() / postgres.millis()
              : postgres.millis() / times.median();
      ratios.add(ratio);
      run.report()
          .row(query.name(), times.median(), postgres.millis(), ratio, String.join("; ", routes));
    }
    run.report().row("geometric mean", "", "", ratios.geometricMean(), "");
  }
}
