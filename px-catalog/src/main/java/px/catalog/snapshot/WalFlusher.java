package px.catalog.snapshot;

import java.sql.Connection;
import java.sql.SQLException;
import px.catalog.connect.ConnectionPools;
import px.catalog.connect.Rows;
import px.catalog.wal.ChangeMap;
import px.catalog.wal.Lsn;

/**
 * Makes the primary flush its WAL, which it must do before it streams it. An asynchronous commit or
 * an open transaction's records could otherwise wait for seconds. Queries that arrive together
 * share one flush.
 */
final class WalFlusher {
  private static final String FLUSH =
      """
      BEGIN READ WRITE; SET LOCAL synchronous_commit = local;
      SELECT pg_logical_emit_message(true, 'polar_px', '')::text; COMMIT
      """;

  private final ConnectionPools pools;
  private long epoch;
  private long flushed;

  WalFlusher(ConnectionPools pools) {
    this.pools = pools;
  }

  ConnectionPools pools() {
    return pools;
  }

  synchronized void flush(ChangeMap map, long lsn) {
    if (map.position() >= lsn || (epoch == map.epoch() && flushed >= lsn)) {
      return;
    }
    try (Connection connection = pools.connect()) {
      try {
        flushed = Rows.one(connection, FLUSH, row -> Lsn.parse(row.getString(1)));
        epoch = map.epoch();
      } catch (SQLException e) {
        pools.retireAll();
        throw e;
      }
    } catch (SQLException e) {
      throw Failures.of("flush the primary's WAL", e);
    }
  }
}
