package px.catalog.snapshot;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;
import px.catalog.connect.Rows;
import px.catalog.wal.Lsn;

/** Waits for a replica to replay a snapshot's WAL, and checks that it is the same primary's WAL. */
record ReplayWait(Duration limit, BooleanSupplier abandoned, LongConsumer waitedNanos) {
  private static final long FIRST_PAUSE_NANOS = 100_000;
  private static final long LONGEST_PAUSE_NANOS = 10_000_000;

  /**
   * Only pg_read_all_stats may see the receiver's timeline. The control file learns of a new
   * timeline with the replica's next restartpoint at the latest.
   */
  private static final String STATE =
      """
      SELECT pg_is_in_recovery(), pg_last_wal_replay_lsn()::text, system_identifier,
             greatest((SELECT received_tli FROM pg_stat_wal_receiver), timeline_id, min_recovery_end_timeline)
      FROM pg_control_system(), pg_control_checkpoint(), pg_control_recovery();
      COMMIT
      """;

  /** The worker's server is a primary. */
  static final class NotInRecovery extends RuntimeException {
    private static final long serialVersionUID = 1L;

    NotInRecovery() {
      super(null, null, false, false);
    }
  }

  /**
   * Returns a position, at or past the snapshot's, that the replica has replayed. Leaves no
   * transaction open.
   */
  long await(Connection connection, QuerySnapshot snapshot) throws SQLException {
    long start = System.nanoTime();
    for (long pause = FIRST_PAUSE_NANOS; ; pause = Math.min(pause * 2, LONGEST_PAUSE_NANOS)) {
      long waited = System.nanoTime() - start;
      long replayed = Rows.one(connection, STATE, row -> replayed(row, snapshot));
      if (replayed >= snapshot.lsn()) {
        waitedNanos.accept(waited);
        return replayed;
      }
      if (waited >= limit.toNanos()
          || abandoned.getAsBoolean()
          || Thread.currentThread().isInterrupted()) {
        throw new ReplicaUnavailable(
            "the replica was still %d bytes of WAL behind after %d ms"
                .formatted(snapshot.lsn() - replayed, waited / 1_000_000));
      }
      LockSupport.parkNanos(pause);
    }
  }

  private static long replayed(ResultSet row, QuerySnapshot snapshot) throws SQLException {
    if (row.getLong(3) != snapshot.systemId()) {
      throw new ReplicaUnavailable("the replica belongs to another cluster");
    }
    if (!row.getBoolean(1)) {
      throw new NotInRecovery();
    }
    if (row.getInt(4) != snapshot.timeline()) {
      throw new ReplicaUnavailable(
          "the replica is on timeline %d, and the primary on %d"
              .formatted(row.getInt(4), snapshot.timeline()));
    }
    return Lsn.parse(row.getString(2));
  }
}
