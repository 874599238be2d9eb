package px.server.consistency;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import px.server.testing.Await;
import px.server.testing.Sql;
import px.server.testing.TestCluster;

/**
 * DDL that arrives while a PX query is sending rows waits for it on the primary, and not in replay.
 */
class LockTrapsTest {
  private static final int ROWS = 200_000;

  private static TestCluster cluster;
  private static String database;

  @BeforeAll
  static void load() {
    cluster = TestCluster.shared();
    database =
        cluster.newDatabase(
            "lock_traps",
            "CREATE TABLE t AS SELECT i AS id, 0 AS n FROM generate_series(1, %d) i; CREATE INDEX by_id ON t (id); ANALYZE"
                .formatted(ROWS));
  }

  @ParameterizedTest
  @ValueSource(strings = {"REINDEX INDEX by_id", "ALTER TABLE t ADD added int"})
  void theQueryFinishesOnItsSnapshotAndThenTheDdlRuns(String ddl) throws Exception {
    try (Connection px = cluster.connect(database);
        Connection writer = cluster.connectPrimary(database);
        Connection watcher = cluster.connectPrimary(database)) {
      Sql.execute(writer, "UPDATE t SET n = 0 WHERE n <> 0");
      Sql.execute(px, Sql.FORCE_PX + "; SET polar_px_use_cache = off");
      px.setAutoCommit(false);
      CompletableFuture<Void> waiting;
      try (Statement statement = Sql.statement(px)) {
        statement.setFetchSize(5000);
        ResultSet rows = statement.executeQuery("SELECT id, n FROM t");
        assertThat(Sql.infos(statement)).as("fallbacks").isEmpty();
        Sql.execute(writer, "UPDATE t SET n = 1 WHERE id % 1000 = 0");
        waiting = Protocol.inBackground(() -> Sql.execute(writer, ddl));
        Await.until(
            "the DDL to wait",
            () -> !Sql.rows(watcher, "SELECT 1 FROM pg_locks WHERE NOT granted").isEmpty());
        cluster.awaitReplay();

        assertThat(Sql.lines(rows)).hasSize(ROWS).allMatch(row -> row.endsWith("|0"));
      }
      px.commit();
      waiting.get();
    }
  }
}
