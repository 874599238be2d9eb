package px.server.consistency;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.StringReader;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.PGConnection;
import px.catalog.Catalog;
import px.catalog.Unsupported;
import px.catalog.snapshot.HeldSnapshot;
import px.catalog.snapshot.Lease;
import px.catalog.snapshot.QuerySnapshot;
import px.catalog.snapshot.QuerySnapshot.Table;
import px.catalog.snapshot.SnapshotReader;
import px.catalog.snapshot.SnapshotReaders;
import px.catalog.snapshot.StaleCatalog;
import px.executor.replica.Ctids;
import px.server.testing.Await;
import px.server.testing.Sql;
import px.server.testing.TestCluster;
import px.server.testing.Unchecked;

/** What the change map counts, and the traps that writers and DDL set for a reader. */
class SnapshotProtocolTest {
  private static final String DATABASE = "snapshot_protocol";

  /** Ten blocks of ten rows, with room in each for a few more. */
  private static final String TABLE =
      """
      DROP SCHEMA IF EXISTS public, other CASCADE; CREATE SCHEMA public;
      CREATE TYPE mood AS ENUM ('low', 'high');
      CREATE TABLE t (id int PRIMARY KEY, n int, m int, v varchar(9), mood mood, pad char(500))
        WITH (fillfactor = 70, autovacuum_enabled = off);
      INSERT INTO t SELECT i, 0, 1, 'v', 'low', '' FROM generate_series(0, 99) i
      """;

  private static TestCluster cluster;
  private static Protocol protocol;
  private Connection writer;

  @BeforeAll
  static void follow() {
    cluster = TestCluster.servers();
    protocol = new Protocol(cluster, cluster.newDatabase(DATABASE, ""), 2);
  }

  @AfterAll
  static void stop() {
    protocol.close();
  }

  @BeforeEach
  void warmTheCache() throws SQLException {
    writer = cluster.connectPrimary(DATABASE);
    write(TABLE);
    assertThat(scan().fromReplica()).hasSize(10);
  }

  @AfterEach
  void disconnect() throws SQLException {
    writer.close();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          UPDATE t SET n = 1 WHERE id = 35 | [3]
          DELETE FROM t WHERE id IN (0, 99) | [0, 9]
          INSERT INTO t (id, pad) VALUES (100, '') ON CONFLICT DO NOTHING | [10]
          UPDATE t SET n = 1 WHERE id < 10 | [0, 10]
          BEGIN; SAVEPOINT a; DELETE FROM t WHERE id = 15; RELEASE a; SAVEPOINT b; DELETE FROM t WHERE id = 25; ROLLBACK TO b; COMMIT | [1]
          BEGIN; DELETE FROM t WHERE id = 55; CREATE TABLE u (a int); DROP TABLE u; PREPARE TRANSACTION 'p' & COMMIT PREPARED 'p' | [5]
          BEGIN; DELETE FROM t WHERE id = 55; PREPARE TRANSACTION 'p' & ROLLBACK PREPARED 'p' | []
          BEGIN; DELETE FROM t; ROLLBACK | []
          SET synchronous_commit = off & DELETE FROM t WHERE id = 65 | [6]
          SELECT pg_logical_emit_message(false, 'x', repeat('x', 1000000)), pg_switch_wal() & DELETE FROM t WHERE id = 75 & SELECT pg_switch_wal() | [7]
          SET wal_compression = pglz & CHECKPOINT & DELETE FROM t WHERE id = 85 | [8]
          SELECT FROM t FOR UPDATE & VACUUM (FREEZE, ANALYZE) t & CREATE INDEX ON t (n) | []
          """)
  void onlyTheChangedBlocksAreReadAgain(String statements, String blocks) throws SQLException {
    for (String statement : statements.split(" & ")) {
      write(statement);
    }
    assertThat(scan().fromReplica()).hasToString(blocks);
    assertThat(scan().fromReplica()).isEmpty();
  }

  /** From PostgreSQL 16, a WAL sender can sleep through a flush that comes just after another. */
  @Test
  void theLastOfSeveralQuickCommitsIsSeen() throws SQLException {
    for (int round = 0; round < 1000; round++) {
      write("BEGIN; UPDATE t SET n = n + 1 WHERE id = 0; COMMIT;".repeat(2 + round % 3));
      protocol.catalog();
    }
    scan();
  }

  @Test
  void copyAndManySubtransactionsAreSeen() throws Exception {
    writer
        .unwrap(PGConnection.class)
        .getCopyAPI()
        .copyIn("COPY t (id) FROM STDIN", new StringReader("200\n201\n"));
    assertThat(scan().rows()).hasSize(102);
    write(
        "BEGIN;"
            + IntStream.range(0, 100)
                .mapToObj("SAVEPOINT s; UPDATE t SET n = 7 WHERE id = %d;"::formatted)
                .collect(joining())
            + "COMMIT");
    assertThat(scan().fromPrimary()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ALTER TABLE t DROP n; ALTER TABLE t ADD n int DEFAULT 5",
        "ALTER TABLE t RENAME n TO x; ALTER TABLE t RENAME m TO n; ALTER TABLE t RENAME x TO m",
        "ALTER TABLE t ALTER v TYPE text",
        "ALTER TYPE mood RENAME VALUE 'low' TO 'down'",
        "TRUNCATE t; INSERT INTO t (id) VALUES (1)",
        "VACUUM FULL t",
        "ALTER TABLE t ALTER n TYPE bigint USING n + 1"
      })
  void ddlGivesNewCacheKeys(String ddl) throws SQLException {
    QuerySnapshot.TableKey before = key();
    write(ddl);
    assertThat(key()).isNotEqualTo(before);
    scan();
  }

  @Test
  void aVirtualColumnsExpressionIsInTheFingerprint() throws SQLException {
    org.junit.jupiter.api.Assumptions.assumeTrue(
        Integer.parseInt(Sql.value(writer, "SHOW server_version_num")) >= 180000);
    write("ALTER TABLE t ADD g int GENERATED ALWAYS AS (id + 1) VIRTUAL");
    scan();
    write("ALTER TABLE t ALTER g SET EXPRESSION AS (id + 2)");
    assertThat(scan().fromReplica()).hasSize(10);
  }

  @Test
  void aWarmQueryNeedsNeitherAConnectionNorTheCoordinator() throws SQLException {
    protocol.replies.clear();
    Protocol.Scan scan = scan();
    assertThat(scan.fromReplica()).isEmpty();
    assertThat(scan.fromPrimary()).isEmpty();
    assertThat(protocol.replies).isEmpty();

    write("DELETE FROM t WHERE id = 35");
    scan();
    assertThat(protocol.replies.getFirst().deltas().getFirst().runs()).hasSize(3).startsWith(3, 4);
  }

  @Test
  void aLaterQueryThatRefillsTheCacheDoesNotDisturbAnEarlierOne() throws SQLException {
    List<String> before = Protocol.rows(writer, "t");
    try (HeldSnapshot earlier = protocol.take("t")) {
      write("UPDATE t SET n = 1 WHERE id = 35");
      assertThat(scan().fromReplica()).containsExactly(3);

      Protocol.Scan scan = protocol.scan(earlier);
      assertThat(scan.rows()).isEqualTo(before);
      assertThat(scan.fromPrimary()).containsExactly(3);
    }
  }

  @Test
  void aReplicaConnectionOpenedLateKnowsWhatChangedMeanwhile() throws SQLException {
    write("UPDATE t SET n = 1 WHERE id IN (15, 35)");
    List<String> before = Protocol.rows(writer, "t");
    try (HeldSnapshot held = protocol.take("t");
        SnapshotReader reader = protocol.open(held)) {
      write("UPDATE t SET n = 2 WHERE id = 35");
      cluster.awaitReplay();

      assertThat(protocol.scan(reader))
          .isEqualTo(new Protocol.Scan(before, List.of(1), List.of(3)));
      try (Lease lease = reader.local()) {
        assertThat(lease.canReadWhole(held.snapshot().tables().getFirst().oid())).isFalse();
      }
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "UPDATE t SET n = 1 WHERE id % 30 = 0",
        "ALTER TABLE t ADD z int DEFAULT 3",
        "VACUUM FULL t",
        "TRUNCATE t"
      })
  void aRepeatableReadClientGetsWhatItsOwnBackendWouldShow(String change) throws SQLException {
    try (Connection client = cluster.connectPrimary(DATABASE)) {
      Sql.execute(client, "BEGIN ISOLATION LEVEL REPEATABLE READ");
      String exported = Sql.value(client, "SELECT pg_export_snapshot()");
      write(change);
      scan();
      try (HeldSnapshot held = protocol.take("t", exported)) {
        assertThat(protocol.scan(held).rows()).isEqualTo(Protocol.rows(client, "t"));
      }
    }
  }

  @Test
  void anOpenTransactionsRowsStayHiddenUntilItCommits() throws SQLException {
    try (Connection open = cluster.connectPrimary(DATABASE)) {
      Sql.execute(open, "BEGIN; DELETE FROM t WHERE id = 35");
      assertThat(scan().rows()).hasSize(100);
      Sql.execute(open, "COMMIT");
    }
    assertThat(scan().rows()).hasSize(99);
  }

  @Test
  void aTransactionOlderThanTheStreamKeepsQueriesOnThePrimary() throws SQLException {
    write("BEGIN; DELETE FROM t WHERE id = 35");
    try (Protocol late = new Protocol(cluster, DATABASE, 2)) {
      assertThatThrownBy(() -> late.take("t"))
          .isInstanceOf(Unsupported.class)
          .hasMessageContaining("before px started");
      write("COMMIT");
      assertThat(late.scan("t").rows()).hasSize(99);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ALTER TABLE t ADD z int",
        "CREATE TABLE child () INHERITS (t)",
        "ALTER TABLE t ENABLE ROW LEVEL SECURITY",
        "ALTER TABLE t RENAME TO u; CREATE TABLE t (LIKE u)",
        "CREATE FUNCTION f(text) RETURNS int RETURN 1"
      })
  void aStatementBoundBeforeDdlIsBoundAgain(String ddl) throws SQLException {
    Catalog catalog = protocol.catalog();
    List<Integer> tables = List.of(Protocol.find(catalog, "t").oid());
    assertThat(catalog.functions(List.of("public"), "f")).isEmpty();
    write("CREATE TEMP TABLE unrelated (a int); ANALYZE t");
    protocol.snapshots.take(catalog, tables, null).close();

    write(ddl);
    assertThatThrownBy(() -> protocol.snapshots.take(catalog, tables, null))
        .isInstanceOf(StaleCatalog.class);
  }

  @Test
  void aRefusalThatComesOfAStaleCatalogIsNotFinal() {
    protocol.relation("t");
    List<Integer> seen = new ArrayList<>();
    int bound =
        protocol.snapshots.bind(
            DATABASE,
            catalog -> {
              seen.add(Protocol.find(catalog, "t").oid());
              if (seen.size() == 1) {
                Unchecked.run(() -> write(TABLE));
                throw new Unsupported("stale");
              }
              return seen.getLast();
            });
    assertThat(bound).isEqualTo(protocol.relation("t").oid()).isNotEqualTo(seen.getFirst());
  }

  @Test
  void aDatabaseInAnotherEncodingStaysOnThePrimary() throws SQLException {
    write("DROP DATABASE IF EXISTS latin (FORCE)");
    write(
        "CREATE DATABASE latin TEMPLATE template0 ENCODING WIN1252 LOCALE_PROVIDER libc LOCALE 'C'"
            + " STRATEGY file_copy");
    Catalog catalog = protocol.snapshots.catalog("latin");
    assertThatThrownBy(() -> protocol.snapshots.take(catalog, List.of(), null))
        .isInstanceOf(Unsupported.class)
        .hasMessageContaining("WIN1252");
  }

  @Test
  void anEnumRenamedUnderARunningQueryFailsIt() throws SQLException {
    write("UPDATE t SET n = 1 WHERE id = 35");
    try (HeldSnapshot held = protocol.take("t");
        SnapshotReader reader = protocol.open(held)) {
      reader.local().close();
      write("ALTER TYPE mood RENAME VALUE 'low' TO 'down'");
      assertThatThrownBy(held::verify)
          .isInstanceOf(Unsupported.class)
          .hasMessageContaining("changed while the query ran");
    }
  }

  @Test
  void aRenamedSchemaCannotPutAnotherTableInItsPlace() throws SQLException {
    try (HeldSnapshot held = protocol.take("t");
        SnapshotReader reader = protocol.open(held);
        Lease early = reader.primary()) {
      write(
          "ALTER SCHEMA public RENAME TO other; CREATE SCHEMA public; CREATE TABLE public.t (LIKE"
              + " other.t)");
      cluster.awaitReplay();

      assertThatThrownBy(reader::local)
          .isInstanceOf(Unsupported.class)
          .hasMessageContaining("renamed");
      // A new lock makes the backend notice the rename.
      Sql.execute(early.connection(), "SELECT FROM other.t, pg_am");
      String read = "SELECT FROM public.t WHERE " + held.snapshot().tables().getFirst().assertion();
      assertThatThrownBy(() -> Sql.execute(early.connection(), read))
          .hasMessageContaining("px_name_changed");
    }
  }

  @Test
  void aWorkerDoesNotQueueBehindDdlThatWaitsForTheClient() throws Exception {
    try (Connection client = cluster.connectPrimary(DATABASE)) {
      Sql.execute(client, "BEGIN; EXPLAIN SELECT FROM t");
      CompletableFuture<Void> ddl;
      try (HeldSnapshot held = protocol.take("t");
          SnapshotReader reader = protocol.open(held);
          SnapshotReader late = protocol.open(held)) {
        Lease first = reader.primary();
        ddl = Protocol.inBackground(() -> write("TRUNCATE t"));
        Await.until(
            "the DDL to wait",
            () -> !Sql.rows(client, "SELECT 1 FROM pg_locks WHERE NOT granted").isEmpty());

        assertThatThrownBy(late::primary)
            .isInstanceOf(Unsupported.class)
            .hasMessageContaining("DDL is waiting");
        CompletableFuture<Void> second = Protocol.inBackground(() -> reader.primary().close());
        first.close();
        second.get();
      }
      Sql.execute(client, "COMMIT");
      ddl.get();
    }
  }

  @Test
  void theHeldSnapshotDelaysAConcurrentIndexAndItsLossFailsTheQuery() throws Exception {
    write("UPDATE t SET n = 1 WHERE id = 35");
    try (HeldSnapshot held = protocol.take("t");
        Connection watcher = cluster.connectPrimary(DATABASE)) {
      protocol.scan(held);
      CompletableFuture<Void> index =
          Protocol.inBackground(() -> write("CREATE INDEX CONCURRENTLY ON t (n)"));
      String holder =
          "SELECT current_locker_pid FROM pg_stat_progress_create_index WHERE phase = 'waiting for"
              + " old snapshots' AND current_locker_pid > 0";
      Await.until("the index to wait", () -> !Sql.rows(watcher, holder).isEmpty());

      Sql.execute(
          watcher,
          "SELECT pg_terminate_backend(pid, 30000) FROM pg_stat_activity WHERE datname ="
              + " current_database() AND application_name = 'px' AND backend_xmin IS NOT NULL");
      index.get();
      assertThatThrownBy(held::verify)
          .isInstanceOf(Unsupported.class)
          .hasMessageContaining("connection failed");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aBackgroundFillHasItsOwnCutAndEndsWithTheFile(boolean onPrimary) throws SQLException {
    SnapshotReaders readers =
        onPrimary
            ? new SnapshotReaders(protocol.primaryPools, protocol.primaryPools, protocol.snapshots)
            : protocol.readers;
    QuerySnapshot basis;
    try (HeldSnapshot held = protocol.take("t")) {
      basis = held.snapshot();
    }
    int oid = basis.tables().getFirst().oid();
    write("DELETE FROM t WHERE id = 35");
    cluster.awaitReplay();
    try (Lease fill = readers.fill(basis, oid)) {
      assertThat(fill.versions(oid).changedAfter(0, 10, basis.cut())).containsExactly(3);
      assertThat(fill.versions(oid).settled()).isTrue();
      assertThat(Protocol.rows(fill.connection(), "public.t")).hasSize(99);
    }

    write("ALTER TABLE t DROP n");
    assertThatThrownBy(() -> readers.fill(basis, oid)).isInstanceOf(Unsupported.class);
  }

  @Test
  void closingAReaderStopsItsStatementsAndFreesItsConnections() throws Exception {
    String sleeping =
        "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname ="
            + " current_database()";
    try (HeldSnapshot held = protocol.take("t")) {
      SnapshotReader reader = protocol.open(held);
      CompletableFuture<Void> statement =
          Protocol.inBackground(() -> {
            try (Lease lease = reader.primary()) {
              assertThatThrownBy(() -> Sql.execute(lease.connection(), "SELECT pg_sleep(600)"))
                  .isInstanceOf(SQLException.class);
            }
          });
      Await.until("the statement to start", () -> !Sql.rows(writer, sleeping).isEmpty());
      reader.close();
      statement.get();
    }
    Await.until("the statement to stop", () -> Sql.rows(writer, sleeping).isEmpty());
    Await.until("the connection to return", () -> protocol.primaryPools.usage().active() == 0);
  }

  /** Importing a snapshot on the replica would set hint bits that hide these rows for good. */
  @Test
  void readingBesideAnOverflowedTransactionLeavesTheReplicaIntact() throws SQLException {
    try (Connection open = cluster.connectPrimary(DATABASE);
        Connection replica = cluster.connectNode(2, DATABASE)) {
      Sql.execute(
          open,
          IntStream.range(0, 70)
              .mapToObj("SAVEPOINT s; UPDATE t SET n = 7 WHERE id = %d;"::formatted)
              .collect(joining("", "BEGIN;", "")));
      write("DELETE FROM t WHERE id = 99");
      try (HeldSnapshot held = protocol.take("t");
          SnapshotReader reader = protocol.open(held);
          Lease lease = reader.local()) {
        assertThat(Protocol.rows(lease.connection(), "public.t"))
            .isEqualTo(Protocol.rows(writer, "t"));
      }
      Sql.execute(open, "COMMIT");
      cluster.awaitReplay();
      assertThat(Protocol.rows(replica, "t")).isEqualTo(scan().rows());
    }
  }

  /** A database's files are copied with no record of their blocks, and keep their numbers. */
  @Test
  void aDatabaseMadeAgainUnderItsOidHasNewVersions() throws SQLException {
    cluster.newDatabase("mould", "CREATE TABLE t AS SELECT 1 AS n");
    List<Table> versions = new ArrayList<>();
    for (int i = 0; i < 2; i++) {
      write("DROP DATABASE IF EXISTS twin (FORCE)");
      write("CREATE DATABASE twin TEMPLATE mould OID 4000000 STRATEGY file_copy");
      protocol.snapshots.retire("twin");
      protocol.catalog();
      Catalog catalog = protocol.snapshots.catalog("twin");
      List<Integer> tables = List.of(Protocol.find(catalog, "t").oid());
      try (HeldSnapshot held = protocol.snapshots.take(catalog, tables, null)) {
        versions.addAll(held.snapshot().tables());
      }
    }
    assertThat(versions.getLast().file()).isEqualTo(versions.getFirst().file());
    assertThat(versions.getLast().newest()).isGreaterThan(versions.getFirst().newest());
  }

  @Test
  void blockReadsKeepTheirPlanWhateverTheDatabaseSets() throws SQLException {
    write(
        Stream.of(
                "enable_tidscan = off",
                "enable_nestloop = off",
                "search_path = public",
                "jit = on",
                "default_transaction_read_only = off")
            .map(setting -> "ALTER DATABASE %s SET %s;".formatted(DATABASE, setting))
            .collect(joining()));
    try (Protocol fresh = new Protocol(cluster, DATABASE, 2);
        HeldSnapshot held = fresh.take("t");
        SnapshotReader reader = fresh.open(held);
        Lease lease = reader.local()) {
      for (String from :
          List.of(
              "public.t WHERE " + Ctids.range("ctid", 2, 4),
              Ctids.rowsOf("public.t", new int[] {1, 2, 7}))) {
        assertThat(Sql.rows(lease.connection(), "EXPLAIN SELECT * FROM " + from).toString())
            .contains("Tid Range Scan")
            .doesNotContain("Seq Scan", "Gather", "JIT");
      }
      assertThat(Sql.value(lease.connection(), "SHOW search_path"))
          .isEqualTo("pg_catalog, pg_temp");
      try (Connection pooled = fresh.primaryPools.connect(DATABASE)) {
        assertThat(Sql.value(pooled, "SHOW transaction_read_only")).isEqualTo("on");
      }
    } finally {
      write("ALTER DATABASE " + DATABASE + " RESET ALL");
    }
  }

  private QuerySnapshot.TableKey key() {
    try (HeldSnapshot held = protocol.take("t")) {
      return held.snapshot().key(held.snapshot().tables().getFirst());
    }
  }

  private Protocol.Scan scan() throws SQLException {
    Protocol.Scan scan = protocol.scan("t");
    assertThat(scan.rows()).isEqualTo(Protocol.rows(writer, "t"));
    return scan;
  }

  private void write(String sql) throws SQLException {
    Sql.execute(writer, sql);
  }
}
