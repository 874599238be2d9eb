package px.catalog.connect;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import org.postgresql.ds.PGSimpleDataSource;
import px.catalog.SqlState;

/**
 * One service role's connections to one server: a bounded pool for each database, made on demand.
 * An idle pool shrinks to nothing. Every connection is read-only and has {@link #SETTINGS}.
 */
public final class ConnectionPools implements AutoCloseable {
  /**
   * Overrides whatever a database's owner has set. Names resolve in pg_catalog alone; values print
   * the same everywhere; a table with row security raises an error instead of hiding rows; and a
   * lock wait is short, because it may be behind DDL that in turn waits for px's client. Generated
   * SQL nests what was one list of tables, so the planner must flatten it however long it is.
   */
  private static final String SETTINGS =
      """
      SET search_path = pg_catalog, pg_temp; SET role = none; SET row_security = off;
      SET default_transaction_read_only = on; SET default_transaction_isolation = 'read committed';
      SET lock_timeout = '250ms'; SET statement_timeout = 0;
      SET idle_in_transaction_session_timeout = 0; SET idle_session_timeout = 0;
      SELECT set_config('transaction_timeout', '0', false)
        WHERE current_setting('server_version_num')::int >= 170000;
      SET TimeZone = 'UTC'; SET DateStyle = 'ISO, MDY'; SET IntervalStyle = postgres;
      SET extra_float_digits = 1; SET bytea_output = hex; SET standard_conforming_strings = on;
      SET array_nulls = on; SET transform_null_equals = off; SET quote_all_identifiers = off;
      SET gin_fuzzy_search_limit = 0; SET synchronize_seqscans = off; SET exit_on_error = off;
      SET client_min_messages = error; SET jit = off; SET max_parallel_workers_per_gather = 0;
      SET enable_tidscan = on; SET from_collapse_limit = 100
      """;

  /** Whether a tenth of the server's connections are still free for its own clients. */
  private static final String HAS_ROOM =
      """
      SELECT pg_catalog.sum(numbackends) OPERATOR(pg_catalog.<=) (0.9 OPERATOR(pg_catalog.*) (
          pg_catalog.current_setting('max_connections')::pg_catalog.int4 OPERATOR(pg_catalog.-)
          pg_catalog.current_setting('superuser_reserved_connections')::pg_catalog.int4))
      FROM pg_catalog.pg_stat_database
      """;

  /** A pool may have this many connections however full the server is. */
  private static final int ESSENTIAL_CONNECTIONS = 2;

  private static final Duration CHECKOUT_TIMEOUT = Duration.ofSeconds(3);
  private static final Duration IDLE_TIMEOUT = Duration.ofSeconds(30);

  /** One thread trims all pools, however many databases there are. */
  private static final ScheduledThreadPoolExecutor HOUSEKEEPER =
      new ScheduledThreadPoolExecutor(1, Thread.ofPlatform().name("px-pools").daemon().factory());

  private final ServerAddress address;
  private final int size;
  private final Duration silenceLimit;
  private final Map<String, HikariDataSource> pools = new ConcurrentHashMap<>();
  private volatile boolean closed;

  static {
    HOUSEKEEPER.setRemoveOnCancelPolicy(true);
  }

  /** A pool's load, for metrics. */
  public record Usage(int active, int idle, int waiting) {}

  /** Pools of up to {@code size} connections per database. */
  public ConnectionPools(ServerAddress address, int size) {
    this(address, size, Duration.ZERO);
  }

  /** Pools for short statements, which fail if the server is silent for {@code silenceLimit}. */
  public ConnectionPools(ServerAddress address, int size, Duration silenceLimit) {
    this.address = address;
    this.size = size;
    this.silenceLimit = silenceLimit;
  }

  public ServerAddress address() {
    return address;
  }

  /** Borrows a connection in autocommit mode; closing it gives it back. */
  public Connection connect(String database) throws SQLException {
    if (closed) {
      throw new SQLException("px is shutting down", SqlState.ADMIN_SHUTDOWN);
    }
    try {
      return pools.computeIfAbsent(database, this::newPool).getConnection();
    } catch (com.zaxxer.hikari.pool.HikariPool.PoolInitializationException e) {
      throw e.getCause() instanceof SQLException cause ? cause : new SQLException(e);
    } catch (SQLException e) {
      throw e.getCause() instanceof SQLException cause ? cause : e;
    }
  }

  /** Borrows a connection to the address's own database. */
  public Connection connect() throws SQLException {
    return connect(address.database());
  }

  /** Whether {@link #connect(String)} would have to wait for another borrower. */
  public boolean exhausted(String database) {
    HikariDataSource pool = pools.get(database);
    return pool != null && pool.getHikariPoolMXBean().getActiveConnections() >= size;
  }

  /** Closes a borrowed connection for good, in place of giving it back. */
  public void discard(String database, Connection connection) {
    HikariDataSource pool = pools.get(database);
    if (pool != null) {
      pool.evictConnection(connection);
    }
  }

  /**
   * Retires every connection as soon as it is idle: after a failover they lead to the wrong server.
   */
  public void retireAll() {
    pools.keySet().forEach(this::retire);
  }

  /**
   * Retires the connections to one database, which would stand in the way of dropping or copying
   * it.
   */
  public void retire(String database) {
    HikariDataSource pool = pools.get(database);
    if (pool != null) {
      pool.getHikariPoolMXBean().softEvictConnections();
    }
  }

  public Usage usage() {
    int active = 0;
    int idle = 0;
    int waiting = 0;
    for (HikariDataSource pool : pools.values()) {
      active += pool.getHikariPoolMXBean().getActiveConnections();
      idle += pool.getHikariPoolMXBean().getIdleConnections();
      waiting += pool.getHikariPoolMXBean().getThreadsAwaitingConnection();
    }
    return new Usage(active, idle, waiting);
  }

  @Override
  public void close() {
    closed = true;
    pools.values().forEach(HikariDataSource::close);
    pools.clear();
  }

  private HikariDataSource newPool(String database) {
    HikariConfig config = new HikariConfig();
    config.setPoolName(address + " " + database);
    config.setDataSource(new Source(database));
    config.setConnectionInitSql(SETTINGS);
    config.setMaximumPoolSize(size);
    config.setMinimumIdle(0);
    config.setScheduledExecutor(HOUSEKEEPER);
    config.setIdleTimeout(IDLE_TIMEOUT.toMillis());
    config.setConnectionTimeout(CHECKOUT_TIMEOUT.toMillis());
    config.setValidationTimeout(1000);
    return new HikariDataSource(config);
  }

  private boolean hasEssentials(String database) {
    HikariDataSource pool = pools.get(database);
    return pool != null
        && pool.getHikariPoolMXBean().getTotalConnections() >= ESSENTIAL_CONNECTIONS;
  }

  /** A borrower that is refused a new connection waits for one that the pool already has. */
  private static void requireRoom(Connection connection) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet room = statement.executeQuery(HAS_ROOM)) {
      if (!room.next() || !room.getBoolean(1)) {
        throw new SQLException(
            "px leaves the server's last connections to its clients",
            SqlState.TOO_MANY_CONNECTIONS);
      }
    } catch (SQLException e) {
      connection.close();
      throw e;
    }
  }

  /** Lets the pool connect the way that {@link ServerAddress} does. */
  @SuppressWarnings("serial")
  private final class Source extends PGSimpleDataSource {
    private final String database;

    Source(String database) {
      this.database = database;
    }

    @Override
    public Connection getConnection() throws SQLException {
      // The driver would take a server on which the role starts read-only for a replica.
      Connection connection =
          address.connect(
              database,
              Map.of(
                  "socketTimeout",
                  Long.toString(silenceLimit.toSeconds()),
                  "prepareThreshold",
                  "2",
                  "options",
                  "-c default_transaction_read_only=off"));
      if (hasEssentials(database)) {
        requireRoom(connection);
      }
      return connection;
    }
  }
}
