package px.catalog.snapshot;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.TransactionState;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import px.catalog.connect.ConnectionPools;

/** A pooled connection whose first statement opens a transaction, which closing rolls back. */
final class ServiceTransaction implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(ServiceTransaction.class);
  private static final int SILENCE_MILLIS = 5000;
  private static final int CANCEL_MILLIS = 150;

  private final ConnectionPools pools;
  private final String database;
  private final Connection connection;
  private final BaseConnection driver;
  private boolean cancelled;
  private boolean closed;

  private ServiceTransaction(ConnectionPools pools, String database, Connection connection)
      throws SQLException {
    this.pools = pools;
    this.database = database;
    this.connection = connection;
    this.driver = connection.unwrap(BaseConnection.class);
  }

  static ServiceTransaction begin(ConnectionPools pools, String database) throws SQLException {
    Connection connection = pools.connect(database);
    try {
      connection.setAutoCommit(false);
      return new ServiceTransaction(pools, database, connection);
    } catch (SQLException e) {
      connection.close();
      throw e;
    }
  }

  Connection connection() {
    return connection;
  }

  int pid() {
    return driver.getBackendPID();
  }

  /** Whether it still has its snapshot and can take another statement. */
  synchronized boolean usable() {
    return !cancelled
        && driver.getTransactionState() == TransactionState.OPEN
        && !driver.getQueryExecutor().isClosed();
  }

  /**
   * While set, a frozen server makes a statement fail. Only for statements that are always short.
   */
  void limitSilence(boolean limited) throws SQLException {
    connection.setNetworkTimeout(Runnable::run, limited ? SILENCE_MILLIS : 0);
  }

  /** Stops the running statement, and soon unblocks its reader even if the server is frozen. */
  synchronized void cancel() {
    if (closed || cancelled) {
      return;
    }
    cancelled = true;
    Thread.startVirtualThread(this::sendCancel);
    CompletableFuture.delayedExecutor(CANCEL_MILLIS, TimeUnit.MILLISECONDS, Runnable::run)
        .execute(driver.getQueryExecutor()::abort);
  }

  @Override
  public void close() {
    boolean reusable;
    synchronized (this) {
      if (closed) {
        return;
      }
      closed = true;
      // A cancel request can arrive late, and must not hit another query.
      reusable = !cancelled;
    }
    if (!reusable || !giveBack()) {
      pools.discard(database, connection);
    }
  }

  private boolean giveBack() {
    try {
      limitSilence(true);
      connection.rollback();
      connection.close();
      return true;
    } catch (SQLException | RuntimeException e) {
      // The pool throws if it is closed meanwhile.
      log.debug("could not end a transaction", e);
      return false;
    }
  }

  private void sendCancel() {
    try {
      driver.getQueryExecutor().sendQueryCancel();
    } catch (SQLException e) {
      log.debug("could not cancel a statement", e);
    }
  }
}
