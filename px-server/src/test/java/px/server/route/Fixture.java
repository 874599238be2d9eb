package px.server.route;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import px.server.config.ServerUrl;
import px.server.testing.Await;
import px.server.testing.Sql;
import px.server.testing.TestCluster;
import px.server.wire.RawClient;

/** A small database with PX on for all of it, and a view of what ran there as PX. */
final class Fixture implements AutoCloseable {
  /** Runs for hours, and gives no row. */
  static final String ENDLESS =
      "SELECT count(*) FROM t a, t b, t c, t d WHERE a.id + b.id + c.id + d.id = a.grp - 100";

  /** Gives rows for minutes. */
  static final String TORRENT = "SELECT a.name, b.name, c.grp FROM t a, t b, t c";

  private static final String SCHEMA =
      """
      CREATE TABLE t (id int PRIMARY KEY, grp int, name text, price numeric(10, 2), at timestamptz, ratio float8);
      INSERT INTO t
      SELECT i, i %% 5, CASE WHEN i %% 50 > 0 THEN 'né, "' || i END, i / 7.0,
             timestamptz '2024-03-30 00:00+00' + i * interval '17 min', i / 3.0
      FROM generate_series(1, 5000) i;
      CREATE TABLE log (n int UNIQUE DEFERRABLE INITIALLY DEFERRED);
      CREATE SEQUENCE counter;
      ANALYZE;
      ALTER DATABASE %s SET px.polar_enable_px = on;
      """;

  /** Code under test. */
  interface Action {
    void run() throws Exception;
  }

  final TestCluster cluster = TestCluster.shared();
  final String database;
  private final Connection observer;

  Fixture(String name) throws SQLException {
    database = cluster.newDatabase(name, SCHEMA.formatted(name));
    observer = cluster.connect(database);
    Sql.execute(observer, "SET polar_enable_px = off; CREATE EXTENSION polar_monitor");
  }

  ServerUrl px() {
    return cluster.px(database);
  }

  ServerUrl primary() {
    return cluster.primary(database);
  }

  RawClient raw() throws IOException {
    return RawClient.logIn(px());
  }

  Connection jdbc() throws SQLException {
    return cluster.connect(database);
  }

  /** Asks on another connection, where PX is off. */
  String ask(String sql) throws SQLException {
    return Sql.value(observer, sql);
  }

  void execute(String sql) throws SQLException {
    Sql.execute(observer, sql);
  }

  /** The texts of the statements that ran as PX during the action. */
  List<String> pxRunsOf(Action action) throws Exception {
    String before = ask("SELECT coalesce(max(query_id), 0) FROM polar_px_queries");
    action.run();
    return Sql.rows(
        observer,
        "SELECT query FROM polar_px_queries WHERE datname = current_database() AND route = 'px' AND query_id > %s ORDER BY query_id"
            .formatted(before));
  }

  void expectPxRuns(int count, Action action) throws Exception {
    assertThat(pxRunsOf(action)).as("statements that ran as PX").hasSize(count);
  }

  void awaitWorkers(boolean busy) {
    Await.until(
        busy ? "the workers to start" : "the workers to stop",
        () -> ask("SELECT sum(workers) > 0 FROM polar_cluster_info").equals(busy ? "t" : "f"));
  }

  @Override
  public void close() throws SQLException {
    observer.close();
  }
}
