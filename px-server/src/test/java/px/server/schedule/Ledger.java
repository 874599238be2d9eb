package px.server.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import px.server.testing.Await;
import px.server.testing.Sql;
import px.server.testing.TestCluster;

/** A database with one table, and the things that the scheduler's tests do with it. */
record Ledger(TestCluster cluster, String database) {
  static final int ROWS = 20_000;
  static final String TOTAL = "SELECT count(*), sum(amount) FROM ledger";
  static final String RIGHT_TOTAL = ROWS + "|" + 5 * ROWS;

  /** Forty million rows, of which the windows between the processes hold a small part. */
  static final String FLOOD =
      "/*+ Broadcast(b) */ SELECT a.id, b.id FROM ledger a JOIN ledger b ON a.id % 10 = b.id % 10";

  /** Computes for minutes before its only row. */
  static final String GRIND =
      "SELECT count(*) FROM ledger a, ledger b, ledger c WHERE a.id + b.id + c.id = 7";

  static Ledger create(TestCluster cluster, String database) {
    String script =
        """
        CREATE TABLE ledger AS SELECT id, 5 AS amount FROM generate_series(1, %d) AS id;
        VACUUM ANALYZE ledger;
        """;
    cluster.newDatabase(database, script.formatted(ROWS));
    cluster.runScript(cluster.px(database), "CREATE EXTENSION polar_monitor");
    return new Ledger(cluster, database);
  }

  /** A session with PX forced, and with more settings. */
  Connection connect(String... settings) throws SQLException {
    Connection connection = cluster.connect(database);
    Sql.execute(connection, Sql.FORCE_PX);
    for (String setting : settings) {
      Sql.execute(connection, "SET " + setting);
    }
    return connection;
  }

  /** Starts the flood, reads its first row and leaves the rest waiting. */
  static ResultSet stall(Connection connection) throws SQLException {
    ResultSet rows = stallOnEitherRoute(connection);
    assertThat(Sql.infos(rows.getStatement())).as("fallbacks").isEmpty();
    return rows;
  }

  static ResultSet stallOnEitherRoute(Connection connection) throws SQLException {
    connection.setAutoCommit(false);
    Statement statement = Sql.statement(connection);
    statement.setFetchSize(1000);
    ResultSet rows = statement.executeQuery(FLOOD);
    assertThat(rows.next()).isTrue();

    return rows;
  }

  /** Checks the total, and returns the nodes that computed it; none if the primary did. */
  static String nodesOfTotal(Connection connection) throws SQLException {
    assertThat(Sql.value(connection, TOTAL)).isEqualTo(RIGHT_TOTAL);
    String last =
        "SELECT CASE WHEN state = 'finished' THEN nodes END FROM polar_px_queries"
            + " WHERE pid = pg_backend_pid() AND query = '%s' ORDER BY query_id DESC LIMIT 1";
    return String.join("", Sql.rows(connection, last.formatted(TOTAL))).replace(" ", "");
  }

  /** Waits until the total runs on just these nodes. It must be right every time. */
  void awaitNodes(String nodes) {
    Await.until(
        "a query on " + nodes,
        () -> {
          try (Connection connection = connect("polar_px_use_cache = off")) {
            return nodesOfTotal(connection).equals(nodes);
          }
        });
  }

  static List<Integer> workersInUse(Connection connection) throws SQLException {
    return Sql.rows(connection, "SELECT workers FROM polar_cluster_info WHERE type = 'Replica'")
        .stream()
        .map(Integer::valueOf)
        .toList();
  }

  /** Waits until no worker is in use, and px has no transaction or lock on these servers. */
  void awaitNothingHeld(int... nodes) throws SQLException {
    try (Connection connection = cluster.connect(database)) {
      Await.until(
          "the workers to come back",
          () -> workersInUse(connection).stream().allMatch(workers -> workers == 0));
    }
    String held =
        "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()"
            + " AND usename LIKE 'px\\_%' AND state <> 'idle'";
    for (int node : nodes) {
      try (Connection server = cluster.connectNode(node, database)) {
        Await.until("px's transactions to end", () -> Sql.value(server, held).equals("0"));
      }
    }
  }
}
