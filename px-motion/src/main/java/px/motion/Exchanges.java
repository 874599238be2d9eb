package px.motion;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.SequencedSet;
import org.jspecify.annotations.Nullable;

/**
 * A process's exchanges by number. A fast peer's data may come before this process has heard of the
 * exchange, and is kept; a slow peer's may come after it has closed, and is dropped.
 */
final class Exchanges {
  private static final int CLOSED_REMEMBERED = 16_384;
  private static final int SWEEPS_UNTIL_ORPHANED = 6;

  private final Map<Long, Exchange> live = new HashMap<>();
  private final Map<Long, Integer> sweepsUnopened = new HashMap<>();
  private final SequencedSet<Long> closed = new LinkedHashSet<>();

  Exchange open(long id) {
    synchronized (this) {
      Exchange exchange = find(id);
      if (exchange != null) {
        sweepsUnopened.remove(id);
        return exchange;
      }
    }
    // Its early data is gone, so it must fail rather than come up short.
    var late = new Exchange(this, id);
    late.close();
    return late;
  }

  void deliver(Link link, Frame frame) {
    Exchange exchange = find(frame.id());
    if (exchange != null) {
      exchange.deliver(link, frame);
    } else if (frame.kind() == Frame.Kind.DATA) {
      link.write(Frame.signal(Frame.Kind.ENOUGH, frame.id(), frame.channel()));
    }
  }

  void lost(Link link, MotionException reason) {
    List<Exchange> all;
    synchronized (this) {
      all = List.copyOf(live.values());
    }
    all.forEach(exchange -> exchange.lost(link, reason));
  }

  /** Drops data for exchanges that were never opened here. */
  synchronized void sweep() {
    sweepsUnopened.replaceAll((_, sweeps) -> sweeps + 1);
    Map.copyOf(sweepsUnopened)
        .forEach((id, sweeps) -> {
          if (sweeps > SWEEPS_UNTIL_ORPHANED) {
            forget(id);
          }
        });
  }

  synchronized void forget(long id) {
    live.remove(id);
    sweepsUnopened.remove(id);
    closed.add(id);
    if (closed.size() > CLOSED_REMEMBERED) {
      closed.removeFirst();
    }
  }

  synchronized int size() {
    return live.size();
  }

  private synchronized @Nullable Exchange find(long id) {
    Exchange exchange = live.get(id);
    if (exchange == null && !closed.contains(id)) {
      exchange = new Exchange(this, id);
      live.put(id, exchange);
      sweepsUnopened.put(id, 0);
    }
    return exchange;
  }
}
