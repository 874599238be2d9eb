package px.catalog.snapshot;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Set;
import px.catalog.connect.ConnectionPools;

/** The worker's side of the protocol; one for each process that reads tables. */
public final class SnapshotReaders {
  private static final Duration FILL_REPLAY_WAIT = Duration.ofSeconds(1);

  private final ConnectionPools local;
  private final Mirror mirror;
  private final Opener opener;

  /**
   * Both pools log in as the workers' role, and stay the caller's to close.
   *
   * @param local this worker's server; the same object as {@code primary} if that is the primary
   */
  public SnapshotReaders(ConnectionPools local, ConnectionPools primary, ChangeSource source) {
    this.local = local;
    this.mirror = new Mirror(source);
    this.opener = new Opener(local, primary, mirror);
  }

  /**
   * One query's access to its tables on this node. Opens no connection, and asks the coordinator
   * only if a table has changed since this worker last heard.
   */
  public SnapshotReader open(QuerySnapshot snapshot, Duration maxReplayWait) {
    return new SnapshotReader(opener, snapshot, mirror.forSnapshot(snapshot), maxReplayWait);
  }

  /**
   * A short transaction on this worker's server for filling the cache, with a fresh snapshot and
   * cut of its own. It needs no running query: {@code basis} is any earlier snapshot of the table,
   * and only says which file and definition are meant. Throws {@link Unsupported} once those have
   * changed.
   */
  public Lease fill(QuerySnapshot basis, int oid) {
    return opener.fill(basis.restrictTo(Set.of(oid)), FILL_REPLAY_WAIT);
  }

  /** A connection to this worker's server, in autocommit mode, for SQL that reads no table. */
  public Connection connect(String database) throws SQLException {
    return local.connect(database);
  }
}
