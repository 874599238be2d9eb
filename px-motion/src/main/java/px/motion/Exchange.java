package px.motion;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * One process's share of the streams of one job. A stream runs from one process to another on a
 * numbered channel; an {@link Inbox} gathers a channel's streams from several senders.
 *
 * <p>Each stream has a window of {@link #WINDOW_BYTES}: its sender waits while that much is on its
 * way or unread. So a slow receiver holds up only its own senders, never the shared connection.
 */
public final class Exchange implements AutoCloseable {
  static final int WINDOW_BYTES = 1 << 20;
  static final int CREDIT_BYTES = WINDOW_BYTES / 4;
  private static final int PARCEL_OVERHEAD_BYTES = 64;

  private record Stream(int channel, Link to) {}

  private final Exchanges owner;
  private final long id;
  private final Map<Integer, Inbox> inboxes = new ConcurrentHashMap<>();
  private final Map<Stream, Outbox> outboxes = new ConcurrentHashMap<>();
  private final AtomicReference<@Nullable RuntimeException> failure = new AtomicReference<>();

  Exchange(Exchanges owner, long id) {
    this.owner = owner;
    this.id = id;
  }

  /** The receiving end of a channel, which ends when each of the senders has ended its stream. */
  public Inbox inbox(int channel, List<Link> senders) {
    Inbox inbox = inbox(channel);
    inbox.expect(senders);
    return inbox;
  }

  /** The sending end of this process's stream to one receiver. */
  public Outbox outbox(int channel, Link to) {
    return outboxes.computeIfAbsent(new Stream(channel, to), _ -> new Outbox(this, channel, to));
  }

  /** Makes every send and receive, waiting or yet to come, throw the first such cause. */
  public void fail(RuntimeException cause) {
    if (failure.compareAndSet(null, cause)) {
      inboxes.values().forEach(Inbox::wake);
      outboxes.values().forEach(Outbox::wake);
    }
  }

  /** Frees what is unread. Streams that were not ended stay so: no receiver sees a short one. */
  @Override
  public void close() {
    fail(new MotionException(null, "the exchange is closed"));
    owner.forget(id);
    inboxes.values().forEach(Inbox::close);
  }

  long id() {
    return id;
  }

  static long cost(byte[] parcel) {
    return (long) parcel.length + PARCEL_OVERHEAD_BYTES;
  }

  void throwIfFailed() {
    RuntimeException cause = failure.get();
    if (cause != null) {
      throw cause;
    }
  }

  void deliver(Link link, Frame frame) {
    switch (frame.kind()) {
      case DATA -> inbox(frame.channel()).arrived(link, frame.bytes());
      case END -> inbox(frame.channel()).ended(link);
      case CREDIT -> outbox(frame.channel(), link).credited();
      case ENOUGH -> outbox(frame.channel(), link).refused();
      default -> throw new IllegalArgumentException(frame.kind().toString());
    }
  }

  void lost(Link link, MotionException reason) {
    if (inboxes.values().stream().anyMatch(inbox -> inbox.awaits(link))) {
      fail(reason);
    }
    outboxes.values().forEach(Outbox::wake);
  }

  /** Waits on a monitor that the caller holds. An interrupt fails the caller. */
  static void await(Object monitor) {
    try {
      waitOnce(monitor);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new MotionException(null, "interrupted while waiting for another process");
    }
  }

  @SuppressWarnings("WaitNotInLoop") // Callers loop.
  private static void waitOnce(Object monitor) throws InterruptedException {
    monitor.wait();
  }

  private Inbox inbox(int channel) {
    return inboxes.computeIfAbsent(channel, _ -> new Inbox(this, channel));
  }
}
