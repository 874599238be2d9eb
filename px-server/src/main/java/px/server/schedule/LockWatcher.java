package px.server.schedule;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import px.catalog.SqlError;
import px.catalog.SqlState;
import px.catalog.connect.ConnectionPools;
import px.catalog.connect.Rows;

/**
 * Enforces {@code polar_px_wait_lock_timeout}. A PX query's locks are held by its client's backend,
 * so the primary can tell whom the query blocks, whether or not they came through px.
 */
final class LockWatcher {
  private static final Logger LOG = LoggerFactory.getLogger(LockWatcher.class);

  /** Most queries are over sooner, and cost the primary no look at its locks. */
  private static final Duration WORTH_WATCHING = Duration.ofMillis(100);

  /**
   * Reading pg_locks stops the lock manager briefly, so first see whether anyone waits. CREATE
   * INDEX CONCURRENTLY waits for old snapshots one backend at a time, and that may be a worker's:
   * its twin with the same horizon is the one that the coordinator knows.
   */
  private static final String WAITERS =
      """
      SELECT pid, (extract(epoch FROM clock_timestamp() - waitstart) * 1000)::int8 AS waited,
             pg_blocking_pids(pid) || ARRAY(
               SELECT twin.pid
               FROM pg_stat_activity blocker
                 JOIN pg_stat_activity twin USING (datid, application_name, backend_xmin)
               WHERE l.locktype = 'virtualxid' AND application_name = current_setting('application_name')
                 AND blocker.pid = ANY (pg_blocking_pids(l.pid))) AS blockers
      FROM pg_locks l
      WHERE waitstart IS NOT NULL AND NOT granted AND locktype IN ('relation', 'virtualxid')
        AND EXISTS (SELECT FROM pg_stat_activity WHERE wait_event_type = 'Lock')
      """;

  private record Waiter(int pid, Duration waited, List<Integer> blockers) {}

  private final ConnectionPools primary;
  private volatile IntFunction<Optional<Duration>> waiterTimeouts = _ -> Optional.empty();

  LockWatcher(ConnectionPools primary) {
    this.primary = primary;
  }

  void setWaiterTimeouts(IntFunction<Optional<Duration>> timeouts) {
    waiterTimeouts = timeouts;
  }

  /** Aborts each of the queries that has blocked a lock request for too long. */
  void check(Collection<QueryRun> runs) {
    if (runs.stream().allMatch(run -> run.age().compareTo(WORTH_WATCHING) < 0)) {
      return;
    }
    for (Waiter waiter : waiters()) {
      for (QueryRun run : runs) {
        if (run.isHeldBy(waiter.blockers()) && isOverdue(waiter, run)) {
          run.interrupt(
              new SqlError(
                  SqlState.SERIALIZATION_FAILURE,
                  "canceling statement due to conflict with recovery",
                  "User was holding a relation lock for too long.",
                  "Raise polar_px_wait_lock_timeout to let PX queries block others for longer."));
        }
      }
    }
  }

  private boolean isOverdue(Waiter waiter, QueryRun run) {
    return Stream.concat(
            Stream.of(run.request().settings().waitLockTimeout()),
            waiterTimeouts.apply(waiter.pid()).stream())
        .filter(timeout -> !timeout.isZero())
        .anyMatch(timeout ->
            waiter.waited().compareTo(timeout) >= 0 && run.age().compareTo(timeout) >= 0);
  }

  private List<Waiter> waiters() {
    try (Connection connection = primary.connect()) {
      return Rows.list(
          connection,
          WAITERS,
          row ->
              new Waiter(
                  row.getInt("pid"),
                  Duration.ofMillis(row.getLong("waited")),
                  Rows.integers(row, "blockers")));
    } catch (SQLException e) {
      LOG.debug("could not read the primary's locks: {}", e.getMessage());
      return List.of();
    }
  }
}
