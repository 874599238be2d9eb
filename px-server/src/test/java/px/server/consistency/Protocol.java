package px.server.consistency;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import px.catalog.Catalog;
import px.catalog.Relation;
import px.catalog.Unsupported;
import px.catalog.connect.ConnectionPools;
import px.catalog.snapshot.BlockVersions;
import px.catalog.snapshot.ChangeReply;
import px.catalog.snapshot.HeldSnapshot;
import px.catalog.snapshot.Lease;
import px.catalog.snapshot.QuerySnapshot;
import px.catalog.snapshot.QuerySnapshot.Table;
import px.catalog.snapshot.SnapshotReader;
import px.catalog.snapshot.SnapshotReaders;
import px.catalog.snapshot.Snapshots;
import px.server.config.ServiceRole;
import px.server.testing.Await;
import px.server.testing.Sql;
import px.server.testing.TestCluster;
import px.server.testing.Unchecked;

/**
 * Both sides of the snapshot protocol in one JVM, against real servers, with the plainest reader
 * that follows its rules. A test can stop between any two steps, which it cannot do through a
 * client.
 */
final class Protocol implements AutoCloseable {
  private static final Duration REPLAY_WAIT = Duration.ofSeconds(30);

  private record BlockKey(QuerySnapshot.TableKey table, int block, long version) {}

  /** A table's rows, sorted, and which blocks did not come from the cache. */
  record Scan(List<String> rows, List<Integer> fromReplica, List<Integer> fromPrimary) {}

  final Snapshots snapshots;
  final SnapshotReaders readers;
  final ConnectionPools replicaPools;
  final ConnectionPools primaryPools;
  final List<ChangeReply> replies = new CopyOnWriteArrayList<>();
  private final String database;
  private final Map<BlockKey, List<String>> cache = new HashMap<>();

  /** Follows whichever of the first two nodes is writable, and reads on {@code node}. */
  Protocol(TestCluster cluster, String database, int node) {
    this.database = database;
    snapshots =
        new Snapshots(
            cluster.writable(ServiceRole.COORDINATOR), cluster.writable(ServiceRole.WORKER), 8);
    replicaPools = new ConnectionPools(cluster.local().url(node, ServiceRole.WORKER), 2);
    primaryPools = new ConnectionPools(cluster.writable(ServiceRole.WORKER), 2);
    readers =
        new SnapshotReaders(
            replicaPools,
            primaryPools,
            request -> {
              ChangeReply reply = snapshots.changes(request);
              replies.add(reply);
              return reply;
            });
    awaitEpochOtherThan(0);
  }

  void awaitEpochOtherThan(long epoch) {
    Await.until(
        "a new epoch",
        () -> {
          try {
            return snapshots.status().epoch() != epoch;
          } catch (Unsupported _) {
            return false;
          }
        });
  }

  /** A view of the catalog that has every commit so far. */
  Catalog catalog() {
    snapshots.take(snapshots.catalog(database), List.of(), null).close();
    return snapshots.catalog(database);
  }

  Relation relation(String table) {
    return find(catalog(), table);
  }

  static Relation find(Catalog catalog, String table) {
    return catalog.findRelation(List.of("public", "other"), table).orElseThrow();
  }

  HeldSnapshot take(String table) {
    return take(table, null);
  }

  HeldSnapshot take(String table, @Nullable String clientSnapshot) {
    Catalog catalog = catalog();
    return snapshots.take(catalog, List.of(find(catalog, table).oid()), clientSnapshot);
  }

  SnapshotReader open(HeldSnapshot held) {
    return readers.open(held.snapshot(), REPLAY_WAIT);
  }

  Scan scan(String table) throws SQLException {
    try (HeldSnapshot held = take(table)) {
      return scan(held);
    }
  }

  Scan scan(HeldSnapshot held) throws SQLException {
    try (SnapshotReader reader = open(held)) {
      Scan scan = scan(reader);
      held.verify();
      return scan;
    }
  }

  Scan scan(SnapshotReader reader) throws SQLException {
    Scan scan = new Scan(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    for (Table table : reader.snapshot().tables()) {
      for (int block = 0; block < table.blocks(); block++) {
        scan.rows().addAll(read(reader, table, block, scan));
      }
    }
    Collections.sort(scan.rows());
    return scan;
  }

  private List<String> read(SnapshotReader reader, Table table, int block, Scan scan)
      throws SQLException {
    BlockVersions versions = reader.versions(table.oid());
    String sql =
        "SELECT * FROM ONLY %s WHERE ctid >= '(%d,0)' AND ctid < '(%d,0)' AND %s"
            .formatted(table.sqlName(), block, block + 1, table.assertion());
    if (versions.settled(block, block + 1)) {
      BlockKey key = new BlockKey(reader.snapshot().key(table), block, versions.version(block));
      if (cache.containsKey(key)) {
        return cache.get(key);
      }
      try (Lease lease = reader.local()) {
        if (lease.versions(table.oid()).settled(block, block + 1)) {
          scan.fromReplica().add(block);
          cache.put(key, Sql.rows(lease.connection(), sql));
          return cache.get(key);
        }
      }
    }
    try (Lease lease = reader.primary()) {
      scan.fromPrimary().add(block);
      return Sql.rows(lease.connection(), sql);
    }
  }

  static CompletableFuture<Void> inBackground(Unchecked.Action action) {
    return CompletableFuture.runAsync(() -> Unchecked.run(action), Thread::startVirtualThread)
        .orTimeout(60, TimeUnit.SECONDS);
  }

  static List<String> rows(Connection connection, String table) throws SQLException {
    return Sql.rows(connection, "SELECT * FROM " + table).stream().sorted().toList();
  }

  @Override
  public void close() {
    snapshots.close();
    replicaPools.close();
    primaryPools.close();
  }
}
