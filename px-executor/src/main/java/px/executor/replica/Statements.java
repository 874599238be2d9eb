package px.executor.replica;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.QueryExecutor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import px.catalog.Unsupported;
import px.catalog.UserNames;
import px.catalog.snapshot.QuerySnapshot;
import px.executor.run.Memory;
import px.executor.vector.Vector;
import px.plan.Type;

/** Runs one query's SQL that reads no table, each statement on a connection borrowed for it. */
final class Statements implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Statements.class);
  private static final int BYTES_PER_RESERVATION = 1 << 16;

  private final Replicas.Connector connector;
  private final String database;
  private final UserNames names;
  private final ClientSettings settings;
  private final Memory memory;
  private final Set<QueryExecutor> running = new HashSet<>();
  private boolean closed;

  record Result(List<Vector> columns, int size) {}

  Statements(
      Replicas.Connector connector,
      QuerySnapshot snapshot,
      ClientSettings settings,
      Memory memory) {
    this.connector = connector;
    this.database = snapshot.database();
    this.names = snapshot.names();
    this.settings = settings;
    this.memory = memory;
  }

  /** For values of those types. Close it. */
  Inputs inputs(List<Type> types) {
    return new Inputs(types, memory);
  }

  /** The rows of a query whose results have those types; the client's settings cost round trips. */
  Result run(String query, List<Type> types, boolean underSettings) {
    String select = CopyRows.columnsOf(query, types);
    String sql = select + " WHERE true" + names.assertionsFor(select);
    try (Connection connection = connector.connect(database)) {
      QueryExecutor driver = connection.unwrap(BaseConnection.class).getQueryExecutor();
      begin(driver);
      try {
        connection.setAutoCommit(!underSettings);
        return read(
            connection,
            underSettings ? settings.prepare(connection, sql, types.size()) : sql,
            types,
            driver);
      } finally {
        end(driver);
        settings.forget(connection);
        if (driver.isClosed()) {
          evict(connection);
        } else if (underSettings) {
          connection.rollback();
        }
      }
    } catch (SQLException e) {
      throw ServerErrors.of(e, false);
    }
  }

  private Result read(Connection connection, String sql, List<Type> types, QueryExecutor driver)
      throws SQLException {
    try (var rows = new CopyRows(connection, sql, types, () -> abort(driver));
        Memory.Reservation held = memory.reserve()) {
      long reserveAt = BYTES_PER_RESERVATION;
      while (rows.next()) {
        rows.collect();
        if (rows.bytesRead() > reserveAt) {
          reserveAt = rows.bytesRead() + BYTES_PER_RESERVATION;
          held.resize(rows.retainedBytes());
        }
      }
      return new Result(rows.vectors(), rows.size());
    }
  }

  /** The pool learns from an error that a connection has ended. That must not hide the cause. */
  private static void evict(Connection connection) {
    try {
      connection.rollback();
    } catch (SQLException e) {
      LOG.debug("dropped a connection that was aborted", e);
    }
  }

  private synchronized void begin(QueryExecutor driver) {
    if (closed) {
      throw new Unsupported("the query has ended");
    }
    running.add(driver);
  }

  private synchronized void end(QueryExecutor driver) {
    running.remove(driver);
  }

  /** Stops the running statements. */
  @Override
  public synchronized void close() {
    closed = true;
    running.forEach(Statements::abort);
  }

  private static void abort(QueryExecutor driver) {
    driver.abort();
    Thread.startVirtualThread(() -> {
      try {
        driver.sendQueryCancel();
      } catch (SQLException e) {
        LOG.debug("could not cancel a statement", e);
      }
    });
  }
}
