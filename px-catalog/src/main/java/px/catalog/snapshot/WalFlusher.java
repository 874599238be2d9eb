package px.catalog.snapshot;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import px.catalog.Unsupported;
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

  private static final Duration FIRST_WAIT = Duration.ofMillis(8);

  /** Each is twice the last, which makes two seconds in all. */
  private static final int WAITS = 8;

  private final ConnectionPools pools;
  private long epoch;
  private long flushed;
  private final AtomicLong flushes = new AtomicLong();

  WalFlusher(ConnectionPools pools) {
    this.pools = pools;
  }

  ConnectionPools pools() {
    return pools;
  }

  synchronized void flush(ChangeMap map, long lsn) {
    if (map.position() < lsn && (epoch != map.epoch() || flushed < lsn)) {
      force(map);
    }
  }

  /**
   * Waits for the map to read WAL that is already flushed. From PostgreSQL 16, a WAL sender that is
   * just falling asleep misses a flush and sleeps until the next, so a silent stream gets another.
   */
  void await(ChangeMap map, long lsn) {
    for (int wait = 0; wait < WAITS; wait++) {
      long position = map.position();
      long flushesBefore = flushes.get();
      if (map.await(lsn, FIRST_WAIT.multipliedBy(1L << wait))) {
        return;
      }
      synchronized (this) {
        if (map.position() == position && flushes.get() == flushesBefore) {
          force(map);
        }
      }
    }
    throw new Unsupported(
        "px is %d bytes behind in reading the primary's WAL".formatted(lsn - map.position()));
  }

  private void force(ChangeMap map) {
    try (Connection connection = pools.connect()) {
      try {
        flushed = Rows.one(connection, FLUSH, row -> Lsn.parse(row.getString(1)));
        epoch = map.epoch();
        flushes.incrementAndGet();
      } catch (SQLException e) {
        pools.retireAll();
        throw e;
      }
    } catch (SQLException e) {
      throw Failures.of("flush the primary's WAL", e);
    }
  }
}
