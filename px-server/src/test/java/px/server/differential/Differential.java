package px.server.differential;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import px.server.config.ServerUrl;
import px.server.differential.Query.Route;
import px.server.testing.Sql;
import px.server.testing.TestCluster;

/** Sessions on one database: one through px for each set-up, and their oracles on the primary. */
public final class Differential implements AutoCloseable {
  private final Map<Setup, Connection> throughPx = new LinkedHashMap<>();
  private final Map<String, Connection> primaryByZone = new LinkedHashMap<>();
  private final List<String> reports = new ArrayList<>();
  private boolean warm;
  private boolean pretending;
  private int wholeQueries;

  /**
   * What came of one query over all set-ups.
   *
   * @param differences each wrong answer or wrong route, in words
   * @param ranAsPx whether it had a PX plan and never fell back
   * @param inEngine whether, beyond that, the first set-up's plan had no Replica SQL
   */
  public record Outcome(List<String> differences, boolean ranAsPx, boolean inEngine) {}

  public Differential(TestCluster cluster, String database, List<Setup> setups)
      throws SQLException {
    for (Setup setup : setups) {
      Connection px = connect(cluster.px(database), setup.timeZone());
      throughPx.put(setup, px);
      Sql.execute(px, Sql.FORCE_PX + "; " + setup.settings());
      if (!primaryByZone.containsKey(setup.timeZone())) {
        primaryByZone.put(setup.timeZone(), connect(cluster.primary(database), setup.timeZone()));
      }
    }
  }

  /** On the shared cluster, under {@link Setup#matrix()}. */
  public static Differential on(String database) throws SQLException {
    return new Differential(TestCluster.shared(), database, Setup.matrix());
  }

  /** The simple protocol keeps every value in the server's own text. */
  private static Connection connect(ServerUrl url, String timeZone) throws SQLException {
    Connection connection = TestCluster.connect(url, Map.of("preferQueryMode", "simple"));
    Sql.execute(connection, "SET TimeZone = '" + timeZone + "'; SET statement_timeout = '60s'");
    return connection;
  }

  /** Runs a statement once, on the primary. The cache is filled again before the next query. */
  public void change(String sql) throws SQLException {
    Sql.execute(primaryByZone.values().iterator().next(), sql);
    warm = false;
  }

  /**
   * From now on, has px take every table for huge and PostgreSQL's plan for free, so that a replica
   * runs whole each query that can be written as SQL. The expected routes no longer count.
   */
  void preferWholeQueries() throws SQLException {
    pretending = true;
    warm = false;
    inEverySession("SET jit = off");
    for (Connection px : throughPx.values()) {
      Sql.execute(
          px,
          "SELECT set_config(name, '0', false) FROM pg_settings WHERE name ~"
              + " '^(cpu|seq|random|parallel)_.*_cost$'");
    }
  }

  /** How many of the compared queries a replica has run whole. */
  int wholeQueries() {
    return wholeQueries;
  }

  /** Runs a statement such as SET in every session. */
  public void inEverySession(String sql) throws SQLException {
    for (Connection connection : connections()) {
      Sql.execute(connection, sql);
    }
  }

  /** Compares, and keeps the differences for {@link #assertNoDifferences}. */
  public Outcome check(String label, Query query) throws SQLException {
    Outcome outcome = compare(query);
    if (!outcome.differences().isEmpty()) {
      String differences = String.join("\n", outcome.differences()).indent(4);
      reports.add(label + ": " + query.sql().strip() + "\n" + differences);
    }
    return outcome;
  }

  /** Fails with every difference that {@link #check} has seen. */
  public void assertNoDifferences() {
    if (!reports.isEmpty()) {
      var error = new AssertionError(reports.size() + " differ:\n\n" + String.join("\n", reports));
      error.setStackTrace(new StackTraceElement[0]);
      reports.clear();
      throw error;
    }
  }

  public Outcome compare(Query query) throws SQLException {
    prewarm();
    var oracles = new LinkedHashMap<String, Answer>();
    for (Map.Entry<String, Connection> primary : primaryByZone.entrySet()) {
      oracles.put(primary.getKey(), Answer.of(primary.getValue(), query.sql()));
    }
    Answer oracle = oracles.firstEntry().getValue();
    if (!isExpected(oracle, query.error())) {
      String what = oracle.failed() ? "raised " + oracle.error() : "raised no error";
      return new Outcome(List.of("the primary " + what), false, false);
    }
    String plan = plan(throughPx.values().iterator().next(), query);
    // The same complaint under several set-ups is printed once.
    var setupsByComplaint = new LinkedHashMap<String, List<Setup>>();
    boolean ranAsPx = Sql.isPxPlan(plan);
    for (Map.Entry<Setup, Connection> session : throughPx.entrySet()) {
      Answer answer = Answer.of(session.getValue(), query.sql());
      ranAsPx &= answer.fallbacks().isEmpty();
      oracles
          .get(session.getKey().timeZone())
          .differenceOf(answer, query)
          .or(() -> pretending ? refusedSql(answer) : wrongRoute(query.route(), answer, plan))
          .map(complaint -> setupsByComplaint.computeIfAbsent(complaint, _ -> new ArrayList<>()))
          .ifPresent(setups -> setups.add(session.getKey()));
    }
    wholeQueries += ranAsPx && Sql.isWholeQuery(plan) ? 1 : 0;
    var differences = new ArrayList<String>();
    setupsByComplaint.forEach((complaint, setups) ->
        differences.add((setups.size() == throughPx.size() ? "" : setups + "\n") + complaint));
    return new Outcome(differences, ranAsPx, ranAsPx && isInEngine(plan));
  }

  private static boolean isExpected(Answer oracle, String error) {
    return switch (error) {
      case Query.ANY_OUTCOME -> true;
      case Query.NO_ERROR -> !oracle.failed();
      default -> oracle.error().startsWith(error);
    };
  }

  private static String plan(Connection px, Query query) throws SQLException {
    Answer plan = Answer.of(px, "EXPLAIN (COSTS OFF) " + query.sql());
    return plan.error() + String.join("\n", plan.rows().stream().map(List::getFirst).toList());
  }

  /** No reported fallback is not proof enough that PX ran: the plan must say so too. */
  private static Optional<String> wrongRoute(Route route, Answer answer, String plan) {
    if (route == Route.ANY) {
      return Optional.empty();
    }
    boolean ranAsPx = answer.fallbacks().isEmpty() && Sql.isPxPlan(plan);
    if (route == Route.PRIMARY) {
      return ranAsPx ? Optional.of("ran as PX, not on the primary") : Optional.empty();
    }
    if (!ranAsPx) {
      List<String> why = answer.fallbacks().isEmpty() ? List.of(plan) : answer.fallbacks();
      return Optional.of("stayed on the primary: " + String.join("; ", why));
    }
    return route == Route.ENGINE && !isInEngine(plan)
        ? Optional.of("the plan has Replica SQL:\n" + plan)
        : Optional.empty();
  }

  private static Optional<String> refusedSql(Answer answer) {
    return answer.fallbacks().stream().filter(reason -> reason.contains("run SQL")).findAny();
  }

  private static boolean isInEngine(String plan) {
    return !plan.contains("Replica SQL");
  }

  private void prewarm() throws SQLException {
    if (!warm && pretending) {
      change(
          "UPDATE pg_class SET reltuples = 1e8, relpages = greatest(1, pg_relation_size(oid) /"
              + " 8192) WHERE relkind IN ('r', 'm') AND oid >= 16384");
      warm = true;
    } else if (!warm) {
      warm = true;
      for (Map.Entry<Setup, Connection> session : throughPx.entrySet()) {
        if (session.getKey().cache()) {
          Answer answer = Answer.of(session.getValue(), "SELECT polar_px_prewarm()");
          if (answer.failed()) {
            reports.add("polar_px_prewarm() raised " + answer.error());
          }
        }
      }
    }
  }

  private List<Connection> connections() {
    var all = new ArrayList<>(throughPx.values());
    all.addAll(primaryByZone.values());
    return all;
  }

  @Override
  public void close() throws SQLException {
    for (Connection connection : connections()) {
      connection.close();
    }
  }
}
