package px.server.route;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import px.catalog.SqlError;
import px.catalog.snapshot.HeldSnapshot;
import px.executor.vector.Batch;
import px.server.schedule.QueryRun;
import px.server.session.SessionHandle;
import px.server.session.Turn;

/**
 * A PX execution and its snapshot, tied to the session. Cancel, timeout and disconnection abort it;
 * and when it is aborted from outside, as by the lock timeout, the client's transaction aborts at
 * once, even if the client has stopped reading or has left the portal suspended.
 */
final class Running implements AutoCloseable {
  private final SessionHandle session;
  private final HeldSnapshot snapshot;
  private final QueryRun run;
  private final AtomicBoolean closed = new AtomicBoolean();
  private final CompletableFuture<SqlError> aborted = new CompletableFuture<>();
  private volatile @Nullable Turn turn;

  /** Owns the snapshot from here on, even if it throws. {@code start} gets the abort callback. */
  static Running start(
      SessionHandle session, HeldSnapshot snapshot, Function<Consumer<SqlError>, QueryRun> start) {
    try {
      return new Running(session, snapshot, start);
    } catch (RuntimeException e) {
      snapshot.close();
      throw e;
    }
  }

  private Running(
      SessionHandle session, HeldSnapshot snapshot, Function<Consumer<SqlError>, QueryRun> start) {
    this.session = session;
    this.snapshot = snapshot;
    this.run = start.apply(aborted::complete);
    var _ = aborted.thenAccept(this::abortTransaction);
  }

  QueryRun run() {
    return run;
  }

  /** This turn works for the execution now. */
  void attach(Turn current) {
    turn = current;
    current.onInterruption(run::abort);
    if (aborted.isDone()) {
      throw aborted.join();
    }
  }

  /** The next batch, or null after the last, when all that the execution held is free again. */
  @Nullable Batch next() {
    if (closed.get()) {
      return null;
    }
    Batch batch = run.next();
    if (batch == null) {
      close();
    }
    return batch;
  }

  /** Runs to the end, and discards the rows. */
  void drain() {
    for (Batch batch = next(); batch != null; batch = next()) {
      for (int channel = 0; channel < batch.width(); channel++) {
        batch.vector(channel); // A column is computed only when it is asked for.
      }
    }
  }

  private void abortTransaction(SqlError error) {
    Turn current = turn;
    if (current != null) {
      current.wake();
    }
    session.interject(_ -> {
      if (closed.get()) {
        return Turn.Ending.ANSWERED; // A turn has reported the error already.
      }
      close();
      throw error;
    });
  }

  /** As {@link #close}, for an event loop. */
  void closeInBackground() {
    if (closed.compareAndSet(false, true)) {
      Thread.startVirtualThread(this::free);
    }
  }

  @Override
  public void close() {
    if (closed.compareAndSet(false, true)) {
      free();
    }
  }

  private void free() {
    try (snapshot) {
      run.close();
    }
  }
}
