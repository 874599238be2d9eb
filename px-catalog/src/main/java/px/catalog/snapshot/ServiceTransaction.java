package px.catalog.snapshot;

import java.sql.Connection;
import java.sql.SQLException;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.TransactionState;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import px.catalog.connect.ConnectionPools;

/** A pooled connection whose first statement opens a transaction, which closing rolls back. */
final class ServiceTransaction implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(ServiceTransaction.class);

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

  /** Whether it still has its snapshot and can take another statement. */
  boolean usable() {
    return driver.getTransactionState() == TransactionState.OPEN
        && !driver.getQueryExecutor().isClosed();
  }

  /** Stops the running statement, and unblocks its reader even if the server is frozen. */
  void cancel() {
    synchronized (this) {
      if (closed || cancelled) {
        return;
      }
      cancelled = true;
    }
    driver.getQueryExecutor().abort();
    Thread.startVirtualThread(
        () -> {
          try {
            driver.getQueryExecutor().sendQueryCancel();
          } catch (SQLException e) {
            log.debug("could not cancel a statement", e);
          }
        });
  }

  @Override
  public void close() {
    synchronized (this) {
      if (closed) {
        return;
      }
      closed = true;
    }
    try {
      connection.rollback();
      connection.close();
    } catch (SQLException e) {
      log.debug("could not end a transaction", e);
      pools.discard(database, connection);
    }
  }
}
