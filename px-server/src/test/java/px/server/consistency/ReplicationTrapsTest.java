package px.server.consistency;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import px.catalog.Unsupported;
import px.catalog.connect.ConnectionPools;
import px.catalog.snapshot.HeldSnapshot;
import px.catalog.snapshot.Lease;
import px.catalog.snapshot.ReplicaUnavailable;
import px.catalog.snapshot.SnapshotReader;
import px.catalog.snapshot.SnapshotReaders;
import px.server.config.ServiceRole;
import px.server.testing.Await;
import px.server.testing.Sql;
import px.server.testing.TestCluster;

/**
 * The traps that replication sets. The failover comes last, as it leaves the cluster without its
 * primary.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ReplicationTrapsTest {
  private static final String DATABASE = "postgres";
  private static final String WAL_SENDER =
      "FROM pg_stat_replication WHERE application_name = 'px change map'";

  private static TestCluster cluster;
  private static Protocol protocol;

  @BeforeAll
  static void start() throws SQLException {
    cluster = TestCluster.ownServers(3, Map.of());
    on(1, "CREATE TABLE t AS SELECT i AS id, 0 AS n FROM generate_series(1, 1000) i");
    cluster.awaitReplay();
    protocol = new Protocol(cluster, DATABASE, 3);
  }

  @AfterAll
  static void stop() {
    protocol.close();
    cluster.close();
  }

  @Test
  void aCommitThatWaitsForASynchronousStandbyIsNotSeenEarly() throws Exception {
    List<String> before = protocol.scan("t").rows();
    try (Connection admin = cluster.connectPrimary(DATABASE)) {
      setStandbyNames(admin, "\"px change map\"");
      Await.until(
          "the setting",
          () ->
              Sql.rows(
                          admin,
                          "SELECT 1 "
                              + WAL_SENDER
                              + " AND flush_lsn IS NULL AND"
                              + " current_setting('synchronous_standby_names') <> ''")
                      .size()
                  == 1);
      Sql.execute(admin, "CHECKPOINT");
      CompletableFuture<Void> commit =
          Protocol.inBackground(() -> on(1, "UPDATE t SET n = n + 1 WHERE id = 1"));
      Await.until(
          "the commit to wait",
          () ->
              !Sql.rows(admin, "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'SyncRep'")
                  .isEmpty());
      cluster.awaitReplay();
      assertThat(rows(3)).isNotEqualTo(before);

      Protocol.Scan scan = protocol.scan("t");
      assertThat(scan.rows()).isEqualTo(before);
      assertThat(scan.fromPrimary()).isNotEmpty();
      assertThat(commit).as("px must never count as the standby").isNotDone();
      setStandbyNames(admin, "");
      commit.get();
    }
    assertThat(protocol.scan("t").rows()).isEqualTo(rows(1));
  }

  @Test
  void aLaggingReplicaIsWaitedForAndThenLeftOut() throws SQLException {
    on(3, "SELECT pg_wal_replay_pause()");
    try (Connection replica = cluster.connectNode(3, DATABASE)) {
      Await.until(
          "the pause",
          () -> Sql.value(replica, "SELECT pg_get_wal_replay_pause_state()").equals("paused"));
    }
    on(1, "DELETE FROM t WHERE id = 2");
    try (HeldSnapshot held = protocol.take("t");
        SnapshotReader reader = protocol.readers.open(held.snapshot(), Duration.ofMillis(20))) {
      assertThatThrownBy(reader::local)
          .isInstanceOf(ReplicaUnavailable.class)
          .hasMessageContaining("behind");
      on(3, "SELECT pg_wal_replay_resume()");
      assertThat(protocol.scan(held).rows()).isEqualTo(rows(1));
    }
  }

  @Test
  void vacuumSparesAReaderWhoseReplicaSendsNoFeedback() throws SQLException {

    on(3, "ALTER SYSTEM SET max_standby_streaming_delay = 0");
    for (int node = 2; node <= 4; node++) {
      on(node, "ALTER SYSTEM SET hot_standby_feedback = off");
      on(node, "SELECT pg_reload_conf()");
    }
    try (Connection admin = cluster.connectPrimary(DATABASE)) {
      String feedback = "SELECT 1 FROM pg_replication_slots WHERE xmin IS NOT NULL";
      Await.until("the feedback to end", () -> Sql.rows(admin, feedback).isEmpty());
    }
    List<String> before = rows(1);
    try (HeldSnapshot held = protocol.take("t");
        SnapshotReader reader = protocol.open(held);
        Lease lease = reader.local()) {
      on(1, "UPDATE t SET n = n + 1 WHERE id > 900");
      on(1, "VACUUM (TRUNCATE off) t");
      on(1, "CHECKPOINT");
      cluster.awaitReplay();
      assertThat(Protocol.rows(lease.connection(), "public.t")).isEqualTo(before);
    } finally {
      on(3, "ALTER SYSTEM RESET max_standby_streaming_delay");
      on(3, "SELECT pg_reload_conf()");
    }
  }

  @Test
  void aReplicaOfAnotherClusterIsNotRead() {
    try (var foreign =
            new ConnectionPools(TestCluster.servers().local().url(2, ServiceRole.WORKER), 2);
        HeldSnapshot held = protocol.take("t");
        SnapshotReader reader =
            new SnapshotReaders(foreign, protocol.primaryPools, protocol.snapshots)
                .open(held.snapshot(), Duration.ofSeconds(1))) {
      assertThatThrownBy(reader::local)
          .isInstanceOf(ReplicaUnavailable.class)
          .hasMessageContaining("another");
    }
  }

  @Test
  void aCutStreamStartsANewEpoch() throws SQLException {
    protocol.scan("t");
    try (HeldSnapshot held = protocol.take("t");
        SnapshotReader reader = protocol.open(held)) {
      on(1, "SELECT pg_terminate_backend(pid) " + WAL_SENDER + "; DELETE FROM t WHERE id = 3");
      protocol.awaitEpochOtherThan(held.snapshot().epoch());
      assertThatThrownBy(reader::local)
          .isInstanceOf(Unsupported.class)
          .hasMessageContaining("lost its WAL stream");
    }
    assertThat(protocol.scan("t").rows()).isEqualTo(rows(1));
  }

  @Test
  void thePrimaryCanShutDownAndIsFollowedAgain() throws Exception {
    long epoch = protocol.snapshots.status().epoch();
    cluster.local().server(1).stop("fast");
    cluster.local().server(1).start();
    protocol.awaitEpochOtherThan(epoch);
    try (HeldSnapshot held = protocol.take("t");
        SnapshotReader reader = protocol.open(held);
        Lease lease = reader.primary()) {
      assertThat(Protocol.rows(lease.connection(), "public.t")).isEqualTo(rows(1));
    }
  }

  @Test
  @Order(Integer.MAX_VALUE)
  void afterAFailoverLostCommitsAndTheOldTimelineAreNotRead() throws Exception {
    protocol.scan("t");
    followNode2(4);
    cluster.local().server(4).stop("immediate");
    cluster.local().server(2).stop("immediate");
    on(1, "UPDATE t SET n = 9");
    assertThat(protocol.scan("t").rows()).isEqualTo(rows(1));
    long epoch = protocol.snapshots.status().epoch();
    cluster.local().server(1).stop("immediate");
    cluster.local().server(2).start();
    on(2, "SELECT pg_promote()");
    protocol.awaitEpochOtherThan(epoch);

    try (HeldSnapshot held = protocol.take("t");
        SnapshotReader reader = protocol.open(held)) {
      assertThatThrownBy(() -> protocol.scan(reader))
          .isInstanceOf(ReplicaUnavailable.class)
          .hasMessageContaining("timeline");
      try (Lease lease = reader.primary()) {
        assertThat(Protocol.rows(lease.connection(), "public.t"))
            .isEqualTo(rows(2))
            .isNotEqualTo(rows(3));
      }
    }
    try (Protocol promoted = new Protocol(cluster, DATABASE, 2)) {
      assertThat(promoted.scan("t").rows()).isEqualTo(rows(2));
    }
    cluster.local().server(4).start();
    try (Protocol follower = new Protocol(cluster, DATABASE, 4)) {
      Protocol.Scan scan = follower.scan("t");
      assertThat(scan.rows()).isEqualTo(rows(2));
      assertThat(scan.fromReplica()).isNotEmpty();
    }
  }

  /** Takes effect when the replica next starts. */
  private static void followNode2(int node) throws SQLException {
    try (Connection replica = cluster.connectNode(node, DATABASE)) {
      String source = Sql.value(replica, "SHOW primary_conninfo").replace(host(1), host(2));
      Sql.execute(
          replica, "ALTER SYSTEM SET primary_conninfo = '" + source.replace("'", "''") + "'");
      Sql.execute(replica, "ALTER SYSTEM SET primary_slot_name = ''");
    }
  }

  private static String host(int node) {
    return cluster.node(node, DATABASE).hosts().getFirst().toString();
  }

  private static void setStandbyNames(Connection admin, String names) throws SQLException {
    Sql.execute(admin, "ALTER SYSTEM SET synchronous_standby_names = '" + names + "'");
    Sql.execute(admin, "SELECT pg_reload_conf()");
  }

  private static void on(int node, String sql) throws SQLException {
    try (Connection connection = cluster.connectNode(node, DATABASE)) {
      Sql.execute(connection, sql);
    }
  }

  private static List<String> rows(int node) throws SQLException {
    try (Connection connection = cluster.connectNode(node, DATABASE)) {
      return Protocol.rows(connection, "t");
    }
  }
}
