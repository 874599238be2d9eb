package px.catalog.snapshot;

import static java.util.stream.Collectors.joining;

import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import px.catalog.Unsupported;
import px.catalog.connect.ConnectionPools;
import px.catalog.connect.Rows;
import px.catalog.connect.Sql;
import px.catalog.wal.FileVersions;

/** Opens a worker's transactions. */
final class Opener {
  private static final String BEGIN = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY;";

  private interface Steps {
    OpenSnapshot run(ServiceTransaction transaction) throws SQLException;
  }

  private final ConnectionPools local;
  private final ConnectionPools primary;
  private final Mirror mirror;
  private final AtomicLong epoch = new AtomicLong();

  Opener(ConnectionPools local, ConnectionPools primary, Mirror mirror) {
    this.local = local;
    this.primary = primary;
    this.mirror = mirror;
  }

  boolean localIsPrimary() {
    return local.equals(primary);
  }

  boolean localExhausted(QuerySnapshot snapshot) {
    return local.exhausted(snapshot.database());
  }

  boolean primaryExhausted(QuerySnapshot snapshot) {
    return primary.exhausted(snapshot.database());
  }

  /** Imports the query's snapshot, which succeeds only on the server that exported it. */
  OpenSnapshot primary(QuerySnapshot snapshot, Map<Integer, FileVersions> versions) {
    return onPrimary(
        snapshot,
        transaction -> {
          lock(
              transaction,
              snapshot,
              "SET TRANSACTION SNAPSHOT " + Sql.literal(snapshot.exported()) + ";");
          return new OpenSnapshot(transaction, true, versions, snapshot.cut());
        });
  }

  /**
   * Takes a snapshot of its own: importing one on a replica can make committed rows vanish there.
   */
  OpenSnapshot replica(QuerySnapshot snapshot, ReplayWait wait) {
    return onReplica(snapshot, wait, false);
  }

  Lease fill(QuerySnapshot basis, Duration replayWait) {
    return new Lease(openForFill(basis, replayWait), open -> open.transaction().close());
  }

  private OpenSnapshot openForFill(QuerySnapshot basis, Duration replayWait) {
    if (localIsPrimary()) {
      return fillOnPrimary(basis);
    }
    try {
      return onReplica(basis, new ReplayWait(replayWait, () -> false, _ -> {}), true);
    } catch (ReplayWait.NotInRecovery _) {
      return fillOnPrimary(basis);
    }
  }

  private OpenSnapshot fillOnPrimary(QuerySnapshot basis) {
    return onPrimary(
        basis,
        transaction -> {
          String own = lock(transaction, basis, "");
          // With no snapshot to import, nothing else shows that this is the primary that px
          // follows.
          String history =
              "SELECT system_identifier = ? AND left(pg_walfile_name(pg_current_wal_lsn()), 8) = ?"
                  + " FROM pg_control_system()";
          if (!Rows.one(
              transaction.connection(),
              history,
              row -> row.getBoolean(1),
              Long.toString(basis.systemId()),
              "%08X".formatted(basis.timeline()))) {
            throw new Unsupported("the primary has changed");
          }
          Mirror.Refreshed refreshed = mirror.afterOpening(basis, own, 0);
          return new OpenSnapshot(transaction, false, refreshed.tables(), refreshed.cut());
        });
  }

  private OpenSnapshot onPrimary(QuerySnapshot snapshot, Steps steps) {
    long previous = epoch.getAndSet(snapshot.epoch());
    if (previous != snapshot.epoch() && previous != 0) {
      primary.retireAll();
    }
    try {
      return open(primary, snapshot, steps);
    } catch (SQLException e) {
      throw Failures.of("open the query's tables on the primary", e);
    }
  }

  /**
   * A replica shows commits in LSN order, so what it had replayed before its snapshot is a cut of
   * its own.
   */
  private OpenSnapshot onReplica(QuerySnapshot snapshot, ReplayWait wait, boolean ownCut) {
    try {
      return open(
          local,
          snapshot,
          transaction -> {
            ReplayWait.Replayed replayed = wait.await(transaction.connection(), snapshot);
            lock(transaction, snapshot, "");
            return new OpenSnapshot(
                transaction,
                false,
                mirror.afterOpening(snapshot, null, replayed.witness()).tables(),
                ownCut ? replayed.lsn() : snapshot.cut());
          });
    } catch (SQLException e) {
      throw new ReplicaUnavailable(Failures.describe("open the query's tables on the replica", e));
    }
  }

  private static OpenSnapshot open(ConnectionPools pools, QuerySnapshot snapshot, Steps steps)
      throws SQLException {
    ServiceTransaction transaction = ServiceTransaction.begin(pools, snapshot.database());
    try {
      transaction.limitSilence(true);
      OpenSnapshot open = steps.run(transaction);
      transaction.limitSilence(false);
      return open;
    } catch (SQLException | RuntimeException e) {
      transaction.close();
      throw e;
    }
  }

  /**
   * Starts the transaction, locks the tables and checks that their names and files are the
   * snapshot's, in one round trip. Returns the transaction's snapshot. LOCK TABLE would refuse a
   * materialized view.
   */
  private static String lock(
      ServiceTransaction transaction, QuerySnapshot snapshot, String importing)
      throws SQLException {
    String checks =
        snapshot.tables().stream()
            .map(table ->
                " AND NOT EXISTS (SELECT FROM ONLY %s WHERE false) AND %s::regclass = '%s'::oid AND pg_relation_filenode('%3$s') = '%s'"
                    .formatted(
                        table.sqlName(),
                        Sql.literal(table.sqlName()),
                        Sql.oid(table.oid()),
                        Sql.oid(table.file())))
            .collect(joining());
    return Rows.list(
            transaction.connection(),
            BEGIN + importing + "SELECT pg_current_snapshot()::text WHERE true" + checks,
            row -> row.getString(1))
        .stream()
        .findFirst()
        .orElseThrow(
            () -> new Unsupported("a table was renamed or rewritten after the query's snapshot"));
  }
}
