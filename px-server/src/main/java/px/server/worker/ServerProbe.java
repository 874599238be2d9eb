package px.server.worker;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import px.catalog.connect.Rows;
import px.server.config.Address;
import px.server.config.ServerUrl;
import px.server.node.Cluster;
import px.server.node.ServerState;

/** Asks a worker's server how it is, on a connection that no query can take away. */
final class ServerProbe implements AutoCloseable {
  private static final String STATE =
      """
      SELECT system_identifier, NOT pg_is_in_recovery(), current_setting('primary_slot_name'),
             coalesce(pg_last_wal_replay_lsn(), '0/0') - '0/0',
             ARRAY(SELECT pid FROM pg_stat_activity
                   WHERE usename = current_user AND inet_client_addr() = inet_server_addr()) AS backends
      FROM pg_control_system()
      """;

  /**
   * One look at the server.
   *
   * @param backends the pids of those that work for px, if the server is on this machine
   */
  record Sighting(ServerState state, List<Integer> backends) {}

  private final ServerUrl server;
  private volatile @Nullable Connection connection;

  ServerProbe(ServerUrl server) {
    this.server = server;
  }

  /** Fails if the server is down, or frozen for as long as a peer may be silent. */
  Sighting look() throws SQLException {
    Address address = server.hosts().getFirst();
    try {
      return Rows.one(
          connected(),
          STATE,
          row ->
              new Sighting(
                  new ServerState(
                      address.host(),
                      address.port(),
                      row.getLong(1),
                      row.getBoolean(2),
                      row.getBoolean(2) ? "" : row.getString(3),
                      row.getLong(4)),
                  Rows.integers(row, "backends")));
    } catch (SQLException e) {
      close();
      throw e;
    }
  }

  private Connection connected() throws SQLException {
    Connection open = connection;
    if (open == null) {
      String timeout = String.valueOf(Cluster.SILENCE_LIMIT.toSeconds());
      open = server.connect(server.database(), Map.of("socketTimeout", timeout));
      connection = open;
      Rows.list(open, "SET search_path = pg_catalog, pg_temp", _ -> "");
    }
    return open;
  }

  @Override
  public void close() {
    Connection open = connection;
    connection = null;
    try {
      if (open != null) {
        open.abort(Runnable::run);
      }
    } catch (SQLException _) {
      // It is unusable either way.
    }
  }
}
