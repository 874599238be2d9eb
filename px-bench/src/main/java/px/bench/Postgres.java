package px.bench;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import px.bench.Workload.Query;
import px.bench.client.Answer;
import px.bench.client.Client;
import px.bench.client.JdbcClient;

/** PostgreSQL at its best: each query's figure is the better of serial and parallel execution. */
final class Postgres {
  /** The answers by variant, and the median time of the better mode. */
  record Best(List<Answer> answers, double millis) {}

  private Postgres() {}

  /** Runs the query once untimed, to bring its pages into memory. */
  static Best time(Run run, Query query) throws SQLException {
    run.progress().show(query.name() + " on PostgreSQL");
    try (JdbcClient serial = run.target().postgres(false);
        JdbcClient parallel = run.target().postgres(true)) {
      parallel.run(query.sql(0));
      Best one = time(run, query, serial);
      Best many = time(run, query, parallel);
      return one.millis() <= many.millis() ? one : many;
    }
  }

  private static Best time(Run run, Query query, Client client) throws SQLException {
    List<Answer> answers = new ArrayList<>();
    Samples times = new Samples();
    for (int variant : run.variants()) {
      answers.add(client.run(query.sql(variant)));
      times.add(answers.getLast().millis());
    }
    return new Best(answers, times.median());
  }
}
