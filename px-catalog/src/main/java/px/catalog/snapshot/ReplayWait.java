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

  private static final String STATE =
      """
      SELECT pg_is_in_recovery(), pg_last_wal_replay_lsn()::text, system_identifier,
             greatest(timeline_id, min_recovery_end_timeline),
             (extract(epoch FROM pg_last_xact_replay_timestamp() - '2000-01-01 00:00+00') * 1000000)::int8
      FROM pg_control_system(), pg_control_checkpoint(), pg_control_recovery();
      COMMIT
      """;

  /** How far a replica has replayed; see {@link ChangeRequest} for the witness. */
  record Replayed(long lsn, long witness) {}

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
  Replayed await(Connection connection, QuerySnapshot snapshot) throws SQLException {
    long start = System.nanoTime();
    for (long pause = FIRST_PAUSE_NANOS; ; pause = Math.min(pause * 2, LONGEST_PAUSE_NANOS)) {
      long waited = System.nanoTime() - start;
      Replayed replayed = Rows.one(connection, STATE, row -> replayed(row, snapshot));
      if (replayed.lsn() >= snapshot.lsn()) {
        waitedNanos.accept(waited);
        return replayed;
      }
      if (waited >= limit.toNanos()
          || abandoned.getAsBoolean()
          || Thread.currentThread().isInterrupted()) {
        throw new ReplicaUnavailable(
            "the replica was still %d bytes of WAL behind after %d ms"
                .formatted(snapshot.lsn() - replayed.lsn(), waited / 1_000_000));
      }
      LockSupport.parkNanos(pause);
    }
  }

  private static Replayed replayed(ResultSet row, QuerySnapshot snapshot) throws SQLException {
    if (row.getLong(3) != snapshot.systemId()) {
      throw new ReplicaUnavailable("the replica belongs to another cluster");
    }
    if (!row.getBoolean(1)) {
      throw new NotInRecovery();
    }
    long lsn = Lsn.parse(row.getString(2));
    if (row.getInt(4) == snapshot.timeline()) {
      return new Replayed(lsn, 0);
    }
    // The control file may not show a new timeline for minutes, so an older one proves nothing.
    if (row.getInt(4) > snapshot.timeline() || (lsn >= snapshot.lsn() && row.getLong(5) == 0)) {
      throw otherTimeline();
    }
    return new Replayed(lsn, row.getLong(5));
  }

  static ReplicaUnavailable otherTimeline() {
    return new ReplicaUnavailable("the replica is not on the primary's timeline");
  }
}
