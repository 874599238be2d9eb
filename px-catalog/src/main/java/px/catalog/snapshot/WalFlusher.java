package px.catalog.snapshot;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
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
  private static final Logger log = LoggerFactory.getLogger(WalFlusher.class);
  private static final String FLUSH =
      """
      BEGIN READ WRITE; SET LOCAL synchronous_commit = local;
      SELECT pg_logical_emit_message(true, 'polar_px', '')::text; COMMIT
      """;

  private static final Duration FIRST_WAIT = Duration.ofMillis(8);

  /** Each is twice the last, which makes two seconds in all. */
  private static final int WAITS = 8;

  private final ConnectionPools pools;
  private final AtomicBoolean waking = new AtomicBoolean();
  private long epoch;
  private long flushed;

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
    long position = map.position();
    for (int wait = 0; !map.await(lsn, FIRST_WAIT.multipliedBy(1L << wait)); wait++) {
      if (wait == WAITS - 1) {
        throw new Unsupported(
            "px is %d bytes behind in reading the primary's WAL".formatted(lsn - map.position()));
      }
      if (map.position() == position && waking.compareAndSet(false, true)) {
        Thread.startVirtualThread(() -> wakeSender(map));
      }
      position = map.position();
    }
  }

  /** No query waits for this or fails with it, since the stream may only have been slow. */
  private void wakeSender(ChangeMap map) {
    try {
      force(map);
    } catch (RuntimeException e) {
      log.debug("could not wake the WAL sender", e);
    } finally {
      waking.set(false);
    }
  }

  private synchronized void force(ChangeMap map) {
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
