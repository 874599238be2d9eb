package px.catalog.snapshot;

import static java.util.Objects.requireNonNull;

import java.sql.Connection;
import java.util.function.Consumer;

/**
 * One thread's use of a connection that is inside a read-only REPEATABLE READ transaction, with the
 * snapshot's tables locked and their names and files checked. It has the settings of {@link
 * ConnectionPools}; change others with SET LOCAL, which the same query's next borrower inherits.
 * Never commit it.
 */
public final class Lease implements AutoCloseable {
  private final OpenSnapshot open;
  private final Consumer<OpenSnapshot> giveBack;
  private boolean closed;

  Lease(OpenSnapshot open, Consumer<OpenSnapshot> giveBack) {
    this.open = open;
    this.giveBack = giveBack;
  }

  /** The same object whenever a query borrows this transaction again. */
  public Connection connection() {
    return open.transaction().connection();
  }

  /** Whether it reads under the query's own snapshot, so that unsettled blocks are right too. */
  public boolean exact() {
    return open.exact();
  }

  /** The versions under which settled blocks read here may be cached. */
  public BlockVersions versions(int oid) {
    return new BlockVersions(requireNonNull(open.versions().get(oid)), open.cut());
  }

  /** Whether SQL that reads this table whole gives the snapshot's rows here. */
  public boolean canReadWhole(int oid) {
    return exact() || versions(oid).settled();
  }

  /** Stops the running statement, from any thread. The connection is not used again. */
  public void cancel() {
    open.transaction().cancel();
  }

  /** Gives the connection back. After an error it is dropped, and the next lease opens another. */
  @Override
  public void close() {
    if (!closed) {
      closed = true;
      giveBack.accept(open);
    }
  }
}
