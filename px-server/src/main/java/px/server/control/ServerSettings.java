package px.server.control;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.ReentrantLock;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import px.catalog.connect.ConnectionPools;
import px.catalog.connect.Rows;
import px.server.config.CoordinatorConfig;
import px.server.settings.PxSettings;
import px.server.settings.Setting;

/**
 * The values that no client can forge: the configuration file's, and what administrators have set
 * with ALTER SYSTEM, ALTER DATABASE and ALTER ROLE, as a service connection reads them.
 */
public final class ServerSettings implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ServerSettings.class);
  private static final Duration POLL = Duration.ofSeconds(1);
  private static final String ANY = "";

  /** Without the privilege, which px check reports, the time never changes. */
  private static final String LOAD_TIME =
      "SELECT CASE WHEN has_function_privilege('pg_show_all_file_settings()', 'EXECUTE')"
          + " THEN pg_conf_load_time()::text ELSE '' END AS loaded";

  private static final String SYSTEM_VALUES =
      "SELECT lower(name) AS name, setting FROM pg_show_all_file_settings()"
          + " WHERE name ILIKE 'px.%' AND setting IS NOT NULL ORDER BY seqno";
  private static final String CEILINGS =
      """
      SELECT coalesce(rolname, '') AS role, coalesce(datname, '') AS database,
             split_part(item, '=', 2) AS setting
      FROM pg_db_role_setting
        LEFT JOIN pg_roles ON pg_roles.oid = setrole
        LEFT JOIN pg_database ON pg_database.oid = setdatabase,
        unnest(setconfig) AS item
      WHERE lower(split_part(item, '=', 1)) = ?
      """;

  private final ConnectionPools pool;
  private final ReentrantLock refreshing = new ReentrantLock();
  private final Thread poller = Thread.ofVirtual().name("server-settings").unstarted(this::poll);
  private volatile PxSettings configured;
  private volatile PxSettings current;
  private volatile Map<String, String> system = Map.of();
  private volatile Map<Login, String> ceilings = Map.of();
  private String loadTime = "";
  private String lastFailure = "";

  private record Login(String role, String database) {}

  private ServerSettings(CoordinatorConfig config) {
    pool = new ConnectionPools(config.primary(), 1);
    configured = config.settings();
    current = configured;
  }

  /** Reads the values, and then follows them. A primary that is down only delays that. */
  public static ServerSettings start(CoordinatorConfig config) {
    var settings = new ServerSettings(config);
    settings.refresh();
    settings.poller.start();
    return settings;
  }

  /**
   * The defaults beneath every session's placeholders, and the server-wide values. Never blocks.
   */
  public PxSettings current() {
    return current;
  }

  /** The administrators' worker limit for a login; 0 is none. Never blocks. */
  public int workerCeiling(String role, String database) {
    Setting limit = Setting.MAX_WORKERS_NUMBER;
    PxSettings settings = configured.withStored(limit, system.get(limit.placeholder()));
    for (Login scope :
        List.of(
            new Login(ANY, ANY),
            new Login(ANY, database),
            new Login(role, ANY),
            new Login(role, database))) {
      settings = settings.withStored(limit, ceilings.get(scope));
    }
    return settings.maxWorkers();
  }

  /**
   * An ordinary role's settings, held to its worker ceiling. Before it lowers them it asks the
   * primary, in case the ceiling has just been raised.
   */
  public PxSettings capped(PxSettings settings, String role, String database) {
    if (settings.exceedsWorkerCeiling(workerCeiling(role, database))) {
      refresh();
    }
    return settings.withWorkerCeiling(workerCeiling(role, database));
  }

  public void reload(CoordinatorConfig config) {
    configured = config.settings();
    refresh();
  }

  /** Asks the primary now. If it cannot, the last values stand. */
  void refresh() {
    refreshing.lock();
    try (Connection connection = pool.connect()) {
      readCeilings(connection);
      readSystemValues(connection);
      lastFailure = "";
    } catch (SQLException e) {
      if (!lastFailure.equals(e.getSQLState()) && !Thread.currentThread().isInterrupted()) {
        LOG.warn("could not read the server-wide settings: {}", e.getMessage());
      }
      lastFailure = String.valueOf(e.getSQLState());
    } finally {
      Setting unit = Setting.SCAN_UNIT_SIZE;
      current = configured.withStored(unit, system.get(unit.placeholder()));
      refreshing.unlock();
    }
  }

  private void readCeilings(Connection connection) throws SQLException {
    var values = new HashMap<Login, String>();
    Rows.list(
            connection,
            CEILINGS,
            row ->
                Map.entry(
                    new Login(row.getString("role"), row.getString("database")),
                    row.getString("setting")),
            Setting.MAX_WORKERS_NUMBER.placeholder())
        .forEach(entry -> values.put(entry.getKey(), entry.getValue()));
    ceilings = values;
  }

  /** From the files, as this session's own placeholders may hold its database's values. */
  private void readSystemValues(Connection connection) throws SQLException {
    String loaded = Rows.one(connection, LOAD_TIME, row -> row.getString("loaded"));
    if (!loaded.equals(loadTime)) {
      var values = new HashMap<String, String>();
      Rows.list(
              connection,
              SYSTEM_VALUES,
              row -> Map.entry(row.getString("name"), row.getString("setting")))
          .forEach(entry -> values.put(entry.getKey(), entry.getValue()));
      system = values;
      loadTime = loaded;
    }
  }

  private void poll() {
    try {
      while (true) {
        Thread.sleep(POLL);
        refresh();
      }
    } catch (InterruptedException _) {
      // Closed.
    }
  }

  @Override
  public void close() {
    poller.interrupt();
    pool.close();
  }
}
