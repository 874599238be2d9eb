package px.catalog.snapshot;

import java.util.concurrent.atomic.AtomicBoolean;

/**
 * A query's snapshot, kept open on the primary until it is closed. That lets workers import it, and
 * keeps VACUUM and CREATE INDEX CONCURRENTLY from removing what they read. Close it after the
 * workers have ended.
 */
public final class HeldSnapshot implements AutoCloseable {
  private final Snapshots owner;
  private final QuerySnapshot snapshot;
  private final String visibility;
  private final ServiceTransaction transaction;
  private final AtomicBoolean closed = new AtomicBoolean();
  private volatile boolean replicaRead;

  HeldSnapshot(
      Snapshots owner, QuerySnapshot snapshot, String visibility, ServiceTransaction transaction) {
    this.owner = owner;
    this.snapshot = snapshot;
    this.visibility = visibility;
    this.transaction = transaction;
  }

  public QuerySnapshot snapshot() {
    return snapshot;
  }

  /** Of the backend that holds it. */
  public int pid() {
    return transaction.pid();
  }

  /** The text of its {@code pg_current_snapshot()}. */
  public String visibility() {
    return visibility;
  }

  /**
   * Call when the last row has been computed, before telling the client that the query succeeded.
   * Throws {@link Unsupported} if the result must be discarded. Free for a query served from the
   * cache alone.
   */
  public void verify() {
    if (replicaRead
        || snapshot.tables().stream().anyMatch(table -> table.newest() > snapshot.cut())) {
      owner.verify(snapshot, transaction.connection());
    }
  }

  /** Returns at once; the transaction ends in the background. */
  @Override
  public void close() {
    if (closed.compareAndSet(false, true)) {
      owner.forget(snapshot);
      Thread.startVirtualThread(transaction::close);
    }
  }

  void noteReplicaRead() {
    replicaRead = true;
  }
}
