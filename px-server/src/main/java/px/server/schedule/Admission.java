package px.server.schedule;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import px.catalog.SqlError;
import px.catalog.SqlState;
import px.catalog.Unsupported;

/** Counts the workers in use on each node. A query gets all that it asks for, or none. */
final class Admission {
  /** A queue that has not moved for so long is not worth waiting in. */
  private static final Duration STANDSTILL = Duration.ofSeconds(5);

  /**
   * A query's claim on {@code dop} workers of each of some nodes. They come back node by node, as
   * each reports that it has stopped.
   */
  final class Ticket {
    private final Map<String, Integer> limits;
    private final int dop;
    private final Set<String> held = new HashSet<>();
    private final CompletableFuture<Ticket> granted = new CompletableFuture<>();
    private volatile boolean used;

    private Ticket(Map<String, Integer> limits, int dop) {
      this.limits = limits;
      this.dop = dop;
    }

    /** Fails with {@link Unsupported} when the time to queue is over. */
    CompletableFuture<Ticket> granted() {
      return granted;
    }

    void release(String node) {
      synchronized (Admission.this) {
        if (held.remove(node)) {
          inUse.merge(node, -dop, Integer::sum);
          admitWaiting();
        }
      }
    }

    /** From now on each node's workers are released by what that node reports. */
    void use() {
      used = true;
    }

    void releaseUnused() {
      if (!used) {
        limits.keySet().forEach(this::release);
      }
    }

    /** Leaves the queue with this error, unless the workers have been granted. */
    void withdraw(RuntimeException reason) {
      synchronized (Admission.this) {
        if (queue.remove(this)) {
          granted.completeExceptionally(reason);
          admitWaiting();
        }
      }
    }

    private @Nullable String firstFullNode() {
      for (Map.Entry<String, Integer> limit : limits.entrySet()) {
        if (inUse(limit.getKey()) + dop > limit.getValue()) {
          return limit.getKey();
        }
      }
      return null;
    }

    private boolean couldEverFit() {
      return limits.values().stream().allMatch(limit -> dop <= limit);
    }

    private void grant() {
      lastGrant = System.nanoTime();
      held.addAll(limits.keySet());
      held.forEach(node -> inUse.merge(node, dop, Integer::sum));
      granted.complete(this);
    }
  }

  private final Map<String, Integer> inUse = new HashMap<>();
  private final List<Ticket> queue = new ArrayList<>();
  private long nextGivingUp = System.nanoTime();
  private long lastGrant;

  synchronized int inUse(String node) {
    return inUse.getOrDefault(node, 0);
  }

  synchronized int queued() {
    return queue.size();
  }

  /**
   * Takes the workers now, or fails.
   *
   * @param limits for each node, the most workers that may then be in use there
   * @param optional whether the primary would serve as well, should the nodes only be busy
   */
  synchronized Ticket take(Map<String, Integer> limits, int dop, boolean optional) {
    var ticket = new Ticket(limits, dop);
    String full = ticket.firstFullNode();
    if (full == null) {
      ticket.grant();
      return ticket;
    }
    int limit = limits.getOrDefault(full, 0);
    if (optional && dop <= limit) {
      throw new Unsupported(
          "%s is at polar_px_max_workers_number, and the query is cheap".formatted(full));
    }
    throw new SqlError(
        SqlState.CONFIGURATION_LIMIT_EXCEEDED,
        "over px max workers, already %d workers, max %d workers".formatted(inUse(full), limit));
  }

  /**
   * Joins the queue, which is first in, first out among the queries that want the same node.
   *
   * @param spacing if it gives up, for how long no other may, while the queue is long and moves
   */
  synchronized Ticket enqueue(
      Map<String, Integer> limits, int dop, Duration patience, Duration spacing) {
    var ticket = new Ticket(limits, dop);
    queue.add(ticket);
    admitWaiting();
    if (!ticket.granted.isDone()) {
      giveUpAfter(patience.toNanos(), ticket, spacing);
    }
    return ticket;
  }

  private void giveUpAfter(long nanos, Ticket ticket, Duration spacing) {
    CompletableFuture.delayedExecutor(nanos, TimeUnit.NANOSECONDS, Runnable::run)
        .execute(() -> giveUp(ticket, spacing));
  }

  private synchronized void giveUp(Ticket ticket, Duration spacing) {
    if (!queue.contains(ticket)) {
      return;
    }
    long now = System.nanoTime();
    long pause = Math.min(nextGivingUp - now, lastGrant + STANDSTILL.toNanos() - now);
    if (spacing.isPositive() && pause > 0 && queue.size() > 1 && ticket.couldEverFit()) {
      giveUpAfter(pause, ticket, spacing);
    } else {
      nextGivingUp = spacing.isPositive() ? now + spacing.toNanos() : nextGivingUp;
      ticket.withdraw(new Unsupported("no workers came free within polar_px_max_queuing_time"));
    }
  }

  private void admitWaiting() {
    Set<String> spokenFor = new HashSet<>();
    for (Ticket ticket : List.copyOf(queue)) {
      if (Collections.disjoint(spokenFor, ticket.limits.keySet())
          && ticket.firstFullNode() == null) {
        queue.remove(ticket);
        ticket.grant();
      } else {
        spokenFor.addAll(ticket.limits.keySet());
      }
    }
  }
}
