package px.server.schedule;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import px.catalog.SqlError;
import px.catalog.SqlState;
import px.catalog.Unsupported;
import px.executor.exchange.BatchDecoder;
import px.executor.replica.ReplicaValues;
import px.executor.run.Replica;
import px.executor.vector.Batch;
import px.plan.Column;
import px.plan.SlicedPlan;
import px.server.node.Failure;
import px.server.node.Node;
import px.server.schedule.QueryStatus.State;

/**
 * A query from its admission to its last row. One thread reads it; any may abort it.
 *
 * <p>Until the first row is handed out, a failure costs the client nothing: the query is tried
 * again without the node at fault, or given back to run on the primary. So a short result is held
 * until it is whole and verified, and a long one until every worker has its locks.
 */
public final class QueryRun implements AutoCloseable {

  private static final int HELD_BYTES = 32 << 10;

  /** Under a small limit the workers take no locks ahead of need, so the rows wait for the end. */
  private static final int HELD_BYTES_OF_FEW_ROWS = 16 << 20;

  @SuppressWarnings("StaticAssignmentOfThrowable") // Only copies of it are thrown.
  private static final SqlError CUT_SHORT =
      new SqlError(SqlState.SYSTEM_ERROR, "could not finish the PX query after some of its rows")
          .withHint("Run the query again.");

  private final Launcher launcher;
  private final QueryLog log;
  private final Job job;
  private final Consumer<SqlError> onAbort;
  private final long id;
  private final Instant startedAt = Instant.now();
  private final long startNanos = System.nanoTime();
  private final BatchDecoder batch;
  private final Queue<byte[]> held = new ArrayDeque<>();
  private boolean computed;

  // Guarded by this.
  private final Map<String, String> leftOut = new LinkedHashMap<>();
  private SlicedPlan plan;
  private Admission.Ticket ticket;
  private @Nullable Attempt attempt;
  private @Nullable ReplicaValues replica;
  private @Nullable SqlError aborted;
  private State state = State.QUEUED;
  private @Nullable String reason;
  private Duration queued = Duration.ZERO;
  private @Nullable Duration elapsed;
  private boolean delivering;
  private boolean closed;
  private long rows;

  QueryRun(Launcher launcher, QueryLog log, Job job, Consumer<SqlError> onAbort) {
    this.launcher = launcher;
    this.log = log;
    this.job = job;
    this.onAbort = onAbort;
    this.plan = job.plan();
    this.batch = new BatchDecoder(Column.kinds(plan.query().root().outputs()));
    this.ticket = launcher.admit(job, plan);
    this.id = log.nextId();
  }

  /**
   * Waits for more rows, which stay valid until the next call. While it is not called, the workers
   * wait too.
   *
   * @return null after the last; the result is then known to be right, and the workers are free
   * @throws Unsupported before the first row: run it on the primary instead
   * @throws EvaluationFailed before the first row: let the primary raise the error
   * @throws SqlError for the client
   */
  public @Nullable Batch next() {
    try {
      byte[] parcel = isDelivering() ? receive() : begin();
      throwIfAborted();
      if (parcel == null) {
        end(State.FINISHED, null);
        return null;
      }
      batch.decode(parcel);
      synchronized (this) {
        rows += batch.size();
      }
      return batch;
    } catch (SqlError e) {
      end(e.sqlState().equals(SqlState.QUERY_CANCELED) ? State.CANCELED : State.FAILED, e);
      throw e;
    } catch (Unsupported | EvaluationFailed e) {
      end(State.FALLBACK, e);
      throw e;
    }
  }

  /** Stops the workers at once, and makes {@link #next} throw the error. */
  public void abort(SqlError error) {
    var _ = tryAbort(error);
  }

  /** PostgreSQL as a calculator, for values whose form on the wire only it knows. */
  public synchronized Replica replica() {
    if (replica == null) {
      replica = launcher.replica(job);
    }
    return replica;
  }

  public synchronized QueryStatus status() {
    var work =
        new QueryStatus.Work(
            job.optimized(),
            plan,
            job.snapshot().snapshot(),
            elapsed == null ? age() : elapsed,
            state == State.QUEUED ? age() : queued,
            rows,
            attempt == null ? List.of() : attempt.reports(),
            leftOut.entrySet().stream().map(e -> e.getKey() + ": " + e.getValue()).toList());
    return new QueryStatus(id, QueryLog.abridged(request()), state, startedAt, reason, work);
  }

  /** Stops whatever still runs, and frees its workers. Close the snapshot afterwards. */
  @Override
  public void close() {
    Attempt last;
    SqlError error;
    synchronized (this) {
      if (closed) {
        return;
      }
      closed = true;
      last = attempt;
      error = aborted;
    }
    abort(new SqlError(SqlState.QUERY_CANCELED, "the client stopped reading"));
    if (last != null) {
      last.close();
    }
    ticket().releaseUnused();
    boolean canceled = error == null || error.sqlState().equals(SqlState.QUERY_CANCELED);
    end(canceled ? State.CANCELED : State.FAILED, error);
    log.ended(status());
  }

  long id() {
    return id;
  }

  QueryRequest request() {
    return job.request();
  }

  /** Whether one of these backends on the primary holds its locks or its snapshot. */
  boolean isHeldBy(List<Integer> pids) {
    return pids.contains(request().pid()) || pids.contains(job.snapshot().pid());
  }

  Duration age() {
    return Duration.ofNanos(System.nanoTime() - startNanos);
  }

  /** As {@link #abort}, for a cause that the session has yet to hear of. */
  void interrupt(SqlError error) {
    if (tryAbort(error)) {
      onAbort.accept(error);
    }
  }

  private boolean tryAbort(SqlError error) {
    Attempt running;
    synchronized (this) {
      if (aborted != null) {
        return false;
      }
      aborted = error;
      running = attempt;
      if (replica != null) {
        replica.close();
      }
    }
    ticket().withdraw(error);
    if (running != null) {
      running.stop();
    }
    return true;
  }

  /** Makes attempts until one has a first parcel that may go out. */
  private byte @Nullable [] begin() {
    while (true) {
      Attempt current = launch();
      try {
        holdBack(current);
        synchronized (this) {
          delivering = true;
        }
        return held.poll();
      } catch (Attempt.Failed failed) {
        held.clear();
        current.close();
        throwIfAborted();
        recover(current, failed.failure);
      }
    }
  }

  private Attempt launch() {
    Admission.Ticket granted;
    try {
      granted = ticket().granted().join();
    } catch (CompletionException e) {
      throw (RuntimeException) requireNonNull(e.getCause());
    }
    synchronized (this) {
      throwIfAborted();
      queued = state == State.QUEUED ? age() : queued;
      state = State.RUNNING;
      attempt = launcher.launch(job, plan, granted, this::attemptFailed);
      return attempt;
    }
  }

  private void holdBack(Attempt current) {
    long most = current.plan().query().isShort() ? HELD_BYTES_OF_FEW_ROWS : HELD_BYTES;
    for (long bytes = 0; bytes < most; ) {
      byte[] parcel = current.receive();
      if (parcel == null) {
        finish(current);
        return;
      }
      held.add(parcel);
      bytes += parcel.length;
    }
    current.awaitReady();
  }

  private byte @Nullable [] receive() {
    if (computed || !held.isEmpty()) {
      return held.poll();
    }
    Attempt current = attempt();
    try {
      byte[] parcel = current.receive();
      if (parcel == null) {
        finish(current);
      }
      return parcel;
    } catch (Attempt.Failed failed) {
      throwIfAborted();
      throw lateError(failed.failure);
    } catch (Unsupported e) {
      throw lateError(new Failure.Declined(e.reason()));
    }
  }

  private void finish(Attempt current) {
    current.close();
    try {
      job.snapshot().verify();
    } catch (Unsupported e) {
      current.discard(job.snapshot().snapshot());
      throw e;
    }
    computed = true;
  }

  /** Prepares another attempt, or throws what the session should do instead. */
  private void recover(Attempt failed, Failure failure) {
    switch (failure) {
      case Failure.Declined(String why) -> throw new Unsupported(why);
      case Failure.Raised raised ->
          throw switch (raised.sqlState()) {
            case SqlState.DISK_FULL -> raised.error();
            case SqlState.OUT_OF_MEMORY ->
                new Unsupported("it needs more memory than polar_px_query_memory allows");
            default -> new EvaluationFailed(raised.error());
          };
      case Failure.NodeLost(String process, String why) -> {
        String node = nodeOf(failed, process);
        launcher.registry().leftOut(node, why);
        synchronized (this) {
          throwIfAborted();
          if (leftOut.put(node, why) != null) {
            throw new Unsupported(why);
          }
          plan = launcher.without(job, plan, leftOut);
          ticket = launcher.readmit(job, plan);
        }
      }
    }
  }

  private void attemptFailed(Failure failure) {
    if (isDelivering()) {
      interrupt(lateError(failure));
    }
  }

  private SqlError lateError(Failure failure) {
    return switch (failure) {
      case Failure.Raised raised -> raised.error();
      case Failure.Declined(String why) -> CUT_SHORT.withDetail("The cause: %s.".formatted(why));
      case Failure.NodeLost(String process, String why) ->
          CUT_SHORT.withDetail("It lost %s: %s.".formatted(nodeOf(attempt(), process), why));
    };
  }

  private static String nodeOf(Attempt attempt, String process) {
    return attempt.nodes().stream()
        .filter(node -> node.link().peer().equals(process))
        .map(Node::name)
        .findFirst()
        .orElse(process);
  }

  private synchronized void end(State outcome, @Nullable RuntimeException cause) {
    if (elapsed == null) {
      queued = state == State.QUEUED ? age() : queued;
      elapsed = age();
      state = outcome;
      reason = cause == null ? null : cause.getMessage();
    }
  }

  private synchronized void throwIfAborted() {
    if (aborted != null) {
      throw aborted;
    }
  }

  private synchronized boolean isDelivering() {
    return delivering;
  }

  private synchronized Attempt attempt() {
    return requireNonNull(attempt);
  }

  private synchronized Admission.Ticket ticket() {
    return ticket;
  }
}
