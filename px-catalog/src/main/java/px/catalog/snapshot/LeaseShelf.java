package px.catalog.snapshot;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import px.catalog.Unsupported;

/** One query's open transactions on one server, which its threads share. */
final class LeaseShelf {
  /** A thread may be waiting for a lease that it holds itself. */
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private final Deque<OpenSnapshot> idle = new ArrayDeque<>();
  private final List<OpenSnapshot> lent = new ArrayList<>();
  private boolean cannotGrow;
  private volatile boolean closed;

  /** Lends an idle transaction or opens one; if that cannot be done, waits for one that is lent. */
  Lease lend(BooleanSupplier poolExhausted, Supplier<OpenSnapshot> opener) {
    OpenSnapshot open = takeIdle(poolExhausted.getAsBoolean());
    while (open == null) {
      try {
        open = admit(opener.get());
      } catch (Unsupported | ReplicaUnavailable e) {
        if (!stopGrowing()) {
          throw e;
        }
        open = takeIdle(true);
      }
    }
    return new Lease(open, this::giveBack);
  }

  boolean closed() {
    return closed;
  }

  synchronized void close() {
    closed = true;
    lent.forEach(open -> open.transaction().cancel());
    idle.forEach(LeaseShelf::end);
    idle.clear();
    notifyAll();
  }

  private synchronized @Nullable OpenSnapshot takeIdle(boolean poolExhausted) {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (!closed && idle.isEmpty() && !lent.isEmpty() && (poolExhausted || cannotGrow)) {
      long left = deadline - System.nanoTime();
      if (left <= 0) {
        throw new Unsupported("the query needs more connections than px may open");
      }
      try {
        TimeUnit.NANOSECONDS.timedWait(this, left);
      } catch (InterruptedException _) {
        Thread.currentThread().interrupt();
        throw ended();
      }
    }
    if (closed) {
      throw ended();
    }
    OpenSnapshot open = idle.poll();
    if (open != null) {
      lent.add(open);
    }
    return open;
  }

  /** Returns whether there is a transaction to make do with. */
  private synchronized boolean stopGrowing() {
    cannotGrow = true;
    return !closed && !(idle.isEmpty() && lent.isEmpty());
  }

  private synchronized OpenSnapshot admit(OpenSnapshot open) {
    if (closed) {
      end(open);
      throw ended();
    }
    lent.add(open);
    return open;
  }

  private synchronized void giveBack(OpenSnapshot open) {
    lent.remove(open);
    if (!closed && open.transaction().usable()) {
      idle.push(open);
    } else {
      end(open);
    }
    notifyAll();
  }

  private static void end(OpenSnapshot open) {
    Thread.startVirtualThread(open.transaction()::close);
  }

  private static Unsupported ended() {
    return new Unsupported("the query has ended");
  }
}
