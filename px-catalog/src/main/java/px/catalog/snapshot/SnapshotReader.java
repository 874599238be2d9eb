package px.catalog.snapshot;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import px.catalog.wal.FileVersions;

/**
 * One query's access to its tables on one node. Connections open on first use, and stay in their
 * transactions, with the tables locked, until the reader closes. Thread-safe. Whatever stands in
 * the way is an {@link Unsupported} or a {@link ReplicaUnavailable}.
 */
public final class SnapshotReader implements AutoCloseable {
  private final Opener opener;
  private final QuerySnapshot snapshot;
  private final Map<Integer, FileVersions> versions;
  private final Duration maxReplayWait;
  private final LeaseShelf replicas = new LeaseShelf();
  private final LeaseShelf primaries = new LeaseShelf();
  private final AtomicLong replayWaitNanos = new AtomicLong();
  private volatile boolean localIsPrimary;

  SnapshotReader(
      Opener opener,
      QuerySnapshot snapshot,
      Map<Integer, FileVersions> versions,
      Duration maxReplayWait) {
    this.opener = opener;
    this.snapshot = snapshot;
    this.versions = versions;
    this.maxReplayWait = maxReplayWait;
    this.localIsPrimary = opener.localIsPrimary();
  }

  public QuerySnapshot snapshot() {
    return snapshot;
  }

  /** The versions that decide what the cache can serve. */
  public BlockVersions versions(int oid) {
    return new BlockVersions(requireNonNull(versions.get(oid)), snapshot.cut());
  }

  /**
   * A connection to this worker's own server. On a replica it has a later snapshot than the
   * query's, so only the blocks that are settled by the <em>lease's</em> versions are right; read
   * the others on {@link #primary}.
   */
  public Lease local() {
    if (!localIsPrimary) {
      try {
        return replicas.lend(
            () -> opener.localExhausted(snapshot),
            () ->
                opener.replica(
                    snapshot,
                    new ReplayWait(
                        maxReplayWait,
                        replicas::closed,
                        waited -> replayWaitNanos.accumulateAndGet(waited, Math::max))));
      } catch (ReplayWait.NotInRecovery _) {
        localIsPrimary = true;
      }
    }
    return primary();
  }

  /**
   * A connection to the primary under the query's snapshot, where every block is right. Once DDL
   * waits for one of the tables no new connection can lock them, so a query that will need the
   * primary after its first row should take a lease, and give it back, before that row.
   */
  public Lease primary() {
    return primaries.lend(
        () -> opener.primaryExhausted(snapshot), () -> opener.primary(snapshot, versions));
  }

  /** The longest that a connection waited for the replica to catch up. */
  public Duration replayWait() {
    return Duration.ofNanos(replayWaitNanos.get());
  }

  /** Ends the transactions, and stops any statement still running on a lease. Never blocks. */
  @Override
  public void close() {
    replicas.close();
    primaries.close();
  }
}
