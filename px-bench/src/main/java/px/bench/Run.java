package px.bench;

import java.sql.SQLException;
import java.util.List;
import java.util.stream.IntStream;
import px.bench.Workload.Query;
import px.bench.client.Answer;
import px.bench.client.Client;
import px.bench.client.JdbcClient;
import px.bench.client.Target;

/**
 * What every benchmark works with.
 *
 * @param queries the chosen ones of the workload's
 * @param runs how many variants of each query are timed
 * @param warmups how many other variants px runs first, for its JIT compiler
 * @param seed shifts the variants, so that another run has other constants
 */
record Run(
    Target target,
    List<Query> queries,
    int runs,
    int warmups,
    int seed,
    Progress progress,
    Report report) {
  Run with(List<Query> others) {
    return new Run(target, others, runs, warmups, seed, progress, report);
  }

  /** The variants to time. */
  List<Integer> variants() {
    return IntStream.rangeClosed(1, runs).mapToObj(run -> seed + run).toList();
  }

  /** Fills the cache, and runs variants that are not timed. */
  void warmUp() throws SQLException {
    try (JdbcClient px = target.px()) {
      progress.show("filling the cache");
      px.execute("SELECT polar_px_prewarm()");
    }
    warmCompiler();
  }

  void warmCompiler() throws SQLException {
    try (JdbcClient px = target.px()) {
      for (int round = 0; round < warmups; round++) {
        progress.show("warming up", (double) round / warmups);
        for (Query query : queries) {
          px.run(query.sql(-seed - round));
        }
      }
    }
  }

  /**
   * Where px ran a query: in its engine alone, partly as SQL on the replicas, or on the primary,
   * and why.
   */
  static String route(Client px, String sql, Answer answer) throws SQLException {
    if (!answer.notices().isEmpty()) {
      return "primary: " + String.join(" ", answer.notices());
    }
    String plan = px.run("EXPLAIN " + sql).rows().toString();
    if (!plan.contains("PX Optimizer")) {
      return "primary";
    }
    return plan.contains("Replica SQL") ? "PX, Replica SQL" : "PX";
  }
}
