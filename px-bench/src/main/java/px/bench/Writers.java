package px.bench;

import com.google.common.util.concurrent.Futures;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;
import px.bench.client.JdbcClient;
import px.bench.client.Target;

/**
 * Updates random rows of lineitem and orders on the primary at a steady rate, a transaction each.
 * An update writes the value that was there, which is as much work for everyone and leaves the
 * answers checkable.
 */
final class Writers implements AutoCloseable {
  private static final int SESSIONS = 4;
  private static final List<String> UPDATES =
      List.of(
          "UPDATE lineitem SET l_quantity = l_quantity WHERE l_orderkey = ? AND l_linenumber = 1",
          "UPDATE orders SET o_totalprice = o_totalprice WHERE o_orderkey = ?");

  private final ExecutorService threads = Executors.newFixedThreadPool(SESSIONS);
  private final List<Future<Boolean>> sessions = new ArrayList<>();
  private final Samples latencies = new Samples();
  private final long start = System.nanoTime();
  private volatile boolean stopped;

  Writers(Target target, long orders, int perSecond) {
    for (int i = 0; i < SESSIONS; i++) {
      sessions.add(
          threads.submit(() -> write(target, orders, 1_000_000_000L * SESSIONS / perSecond)));
    }
  }

  /** The updates a second so far. */
  double rate() {
    return latencies.count() / ((System.nanoTime() - start) / 1e9);
  }

  Samples latencies() {
    return latencies;
  }

  @Override
  public void close() {
    stopped = true;
    threads.close();
    sessions.forEach(Futures::getUnchecked);
  }

  private boolean write(Target target, long orders, long intervalNanos) throws SQLException {
    try (JdbcClient primary = target.primary()) {
      for (long due = System.nanoTime(), n = 0; !stopped; due += intervalNanos, n++) {
        LockSupport.parkNanos(due - System.nanoTime());
        try (PreparedStatement update =
            primary.connection().prepareStatement(UPDATES.get((int) (n % 2)))) {
          // Of each 32 keys, the generator uses the first 8.
          long order = ThreadLocalRandom.current().nextLong(1, orders + 1);
          update.setLong(1, order / 8 * 32 + order % 8);
          long before = System.nanoTime();
          update.executeUpdate();
          latencies.add((System.nanoTime() - before) / 1e6);
        }
      }
    }
    return true;
  }
}
