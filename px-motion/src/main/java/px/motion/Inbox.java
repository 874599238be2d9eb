package px.motion;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** The receiving end of a channel's streams. Any number of threads may receive. */
public final class Inbox implements AutoCloseable {
  /** What has come from one sender. */
  private static final class Source {
    final Link link;
    final Queue<byte[]> unread = new ArrayDeque<>();
    long uncredited;
    boolean ended;

    Source(Link link) {
      this.link = link;
    }
  }

  private static final int ANY = -1;

  private final Exchange exchange;
  private final int channel;
  private final Map<Link, Source> sources = new HashMap<>();
  private final List<Source> senders = new ArrayList<>();
  private int turn;
  private boolean closed;

  Inbox(Exchange exchange, int channel) {
    this.exchange = exchange;
    this.channel = channel;
  }

  public synchronized int senders() {
    return senders.size();
  }

  /** Waits for a parcel from any sender. Returns null when all have ended, or after close. */
  public byte @Nullable [] receive() {
    return receiveFrom(ANY);
  }

  /** Waits for a parcel from the sender with this index. Returns null when it has ended. */
  public byte @Nullable [] receiveFrom(int sender) {
    Source source;
    byte[] parcel;
    long credits;
    synchronized (this) {
      source = awaitReadable(sender);
      if (source == null) {
        return null;
      }
      parcel = source.unread.remove();
      source.uncredited += Exchange.cost(parcel);
      credits = source.ended ? 0 : source.uncredited / Exchange.CREDIT_BYTES;
      source.uncredited %= Exchange.CREDIT_BYTES;
    }
    for (long i = 0; i < credits; i++) {
      source.link.write(Frame.signal(Frame.Kind.CREDIT, exchange.id(), channel));
    }
    return parcel;
  }

  /** Drops what is unread, and tells the senders that have not ended to stop. */
  @Override
  public void close() {
    List<Link> unfinished = new ArrayList<>();
    synchronized (this) {
      if (closed) {
        return;
      }
      closed = true;
      for (Source source : sources.values()) {
        source.unread.clear();
        if (!source.ended) {
          unfinished.add(source.link);
        }
      }
      notifyAll();
    }
    unfinished.forEach(link -> link.write(Frame.signal(Frame.Kind.ENOUGH, exchange.id(), channel)));
  }

  private @Nullable Source awaitReadable(int sender) {
    while (true) {
      exchange.throwIfFailed();
      boolean more = false;
      int candidates = sender == ANY ? senders.size() : 1;
      for (int i = 0; i < candidates; i++) {
        turn = sender == ANY ? (turn + 1) % senders.size() : sender;
        Source source = senders.get(turn);
        if (!source.unread.isEmpty()) {
          return source;
        }
        more |= !source.ended;
      }
      if (closed || !more) {
        return null;
      }
      Exchange.await(this);
    }
  }

  void expect(List<Link> links) {
    synchronized (this) {
      links.forEach(link -> senders.add(source(link)));
    }
    for (Link link : links) {
      MotionException loss = link.loss();
      if (loss != null && awaits(link)) {
        exchange.fail(loss);
      }
    }
  }

  synchronized boolean awaits(Link link) {
    Source source = sources.get(link);
    return !closed && source != null && !source.ended;
  }

  synchronized void arrived(Link link, byte[] parcel) {
    if (!closed) {
      source(link).unread.add(parcel);
      notifyAll();
    }
  }

  synchronized void ended(Link link) {
    source(link).ended = true;
    notifyAll();
  }

  synchronized void wake() {
    notifyAll();
  }

  private Source source(Link link) {
    return sources.computeIfAbsent(link, Source::new);
  }
}
