package px.bench;

import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import px.bench.Workload.Query;
import px.bench.client.Answer;
import px.bench.client.JdbcClient;
import px.bench.client.PsqlClient;

/**
 * Each query with its dates and strings as JDBC parameters, against the same with literals through
 * psql.
 */
final class Parameters {
  /** A date, or a string on the right of a comparison. */
  private static final Pattern CONSTANT =
      Pattern.compile("DATE '([\\d-]+)'|(?<== |<> |LIKE )'([^']*)'");

  private Parameters() {}

  static void measure(Run run) throws SQLException {
    run.warmUp();
    run.report().table("query", "parameters", "JDBC ms", "psql ms", "JDBC / psql", "route");
    Samples ratios = new Samples();
    int turn = 0;
    // Untyped strings resolve as literals do. The statement is prepared on the server from its
    // first run.
    try (JdbcClient jdbc =
            run.target().px(Map.of("stringtype", "unspecified", "prepareThreshold", "1"));
        PsqlClient psql = run.target().pxThroughPsql()) {
      for (Query query : run.queries()) {
        Samples bound = new Samples();
        Samples literal = new Samples();
        Set<String> routes = new LinkedHashSet<>();
        for (int variant : run.variants()) {
          String sql = query.sql(variant);
          // Whichever goes second finds the processor's caches warm, so they take turns.
          Answer early = ++turn % 2 == 0 ? psql.run(sql) : null;
          Answer answer = runWithParameters(jdbc, sql);
          Answer expected = early != null ? early : psql.run(sql);
          bound.add(answer.millis());
          literal.add(expected.millis());
          routes.add(Run.route(jdbc, sql, answer));
          run.report().check(query.name(), answer.differenceFrom(expected));
        }
        double ratio = bound.median() / literal.median();
        ratios.add(ratio);
        run.report()
            .row(
                query.name(),
                CONSTANT.matcher(query.sql(0)).results().count(),
                bound.median(),
                literal.median(),
                ratio,
                String.join("; ", routes));
      }
    }
    run.report().row("geometric mean", "", "", "", ratios.geometricMean(), "");
  }

  private static Answer runWithParameters(JdbcClient jdbc, String sql) throws SQLException {
    try (PreparedStatement statement =
        jdbc.connection().prepareStatement(CONSTANT.matcher(sql).replaceAll("?"))) {
      Matcher constant = CONSTANT.matcher(sql);
      for (int i = 1; constant.find(); i++) {
        statement.setObject(
            i, constant.group(1) != null ? LocalDate.parse(constant.group(1)) : constant.group(2));
      }
      return JdbcClient.run(statement);
    }
  }
}
