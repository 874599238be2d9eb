package px.bench;

import java.sql.SQLException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import px.bench.Workload.Query;
import px.bench.client.Answer;
import px.bench.client.Client;

/**
 * Times each query on px and its peers, over the same variants. A figure is the median over the
 * variants. px's is for the first time that it meets a text, and "again" is for the second.
 */
final class SideBySide {
  private final Run run;
  private final Client px;
  private final boolean withPostgres;
  private final @Nullable Client duck;
  private final List<Samples> columns = Stream.generate(Samples::new).limit(4).toList();

  SideBySide(Run run, Client px, boolean withPostgres, @Nullable Client duck) {
    this.run = run;
    this.px = px;
    this.withPostgres = withPostgres;
    this.duck = duck;
  }

  void measure() throws SQLException {
    run.report()
        .table(
            "query",
            "px ms",
            "again ms",
            "PostgreSQL ms",
            "DuckDB ms",
            "x PostgreSQL",
            "x DuckDB",
            "route");
    for (Query query : run.queries()) {
      measure(query);
    }
    row("geometric mean", columns.stream().map(Samples::geometricMean).toList(), "");
  }

  private void measure(Query query) throws SQLException {
    Postgres.Best expected = withPostgres ? Postgres.time(run, query) : null;
    Samples first = new Samples();
    Samples again = new Samples();
    Set<String> routes = new LinkedHashSet<>();
    for (int i = 0; i < run.runs(); i++) {
      String sql = query.sql(run.variants().get(i));
      for (Samples times : List.of(first, again)) {
        Answer answer = px.run(sql);
        times.add(answer.millis());
        routes.add(Run.route(px, sql, answer));
        if (expected != null) {
          run.report()
              .check(query.name() + " on px", answer.differenceFrom(expected.answers().get(i)));
        }
      }
    }
    List<Double> figures =
        List.of(
            first.median(),
            again.median(),
            expected == null ? Double.NaN : expected.millis(),
            onDuckDb(query, expected));
    for (int i = 0; i < figures.size(); i++) {
      columns.get(i).add(figures.get(i));
    }
    row(query.name(), figures, String.join("; ", routes));
  }

  private double onDuckDb(Query query, Postgres.@Nullable Best expected) throws SQLException {
    Samples times = new Samples();
    if (duck != null) {
      duck.run(query.sql(0));
      for (int i = 0; i < run.runs(); i++) {
        Answer answer = duck.run(query.sql(run.variants().get(i)));
        times.add(answer.millis());
        if (expected != null) {
          run.report()
              .check(
                  query.name() + " on DuckDB",
                  answer.roughDifferenceFrom(expected.answers().get(i)));
        }
      }
    }
    return times.median();
  }

  private void row(String name, List<Double> figures, String route) {
    double own = figures.getFirst();
    run.report()
        .row(
            name,
            own,
            figures.get(1),
            figures.get(2),
            figures.get(3),
            figures.get(2) / own,
            figures.get(3) / own,
            route);
  }
}
