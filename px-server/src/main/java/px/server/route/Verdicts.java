package px.server.route;

import java.util.concurrent.atomic.AtomicLongArray;

/**
 * The shapes of statements that keep staying on the primary, so that they skip the probe.
 *
 * <p>Literals can change a plan, so a shape is trusted only after several verdicts in a row, is
 * probed again once a second, and is forgotten when it runs long. A wrong entry costs only speed,
 * which lets this be a fixed table, shared by all sessions, where a newer shape evicts an older.
 *
 * <pre>
 * entry: | 36 bits of the key | 24 bits: when it was last confirmed | 4 bits: verdicts in a row |
 * </pre>
 */
final class Verdicts {
  static final int TRUSTED_AFTER = 8;

  private static final int SLOTS = 1 << 15;
  private static final int COUNT_BITS = 4;
  private static final long COUNT_MASK = (1 << COUNT_BITS) - 1;
  private static final long TIME_MASK = (1 << 24) - 1;
  private static final long KEY_MASK = -1L << 28;

  /** A tick is 2^26 ns, or 67 ms. */
  private static final int TICK_SHIFT = 26;

  private static final int LIFETIME_TICKS = 15;

  private final AtomicLongArray entries = new AtomicLongArray(SLOTS);

  /** {@code context} stands for all else that a verdict depends on: database, role, settings. */
  static long key(long shape, int context) {
    long key = (shape + context) * 0x9e3779b97f4a7c15L;
    return key ^ (key >>> 32);
  }

  boolean staysOnPrimary(long key) {
    long entry = entry(key);
    return (entry & COUNT_MASK) >= TRUSTED_AFTER
        && ((now() - (entry >>> COUNT_BITS)) & TIME_MASK) <= LIFETIME_TICKS;
  }

  void confirm(long key) {
    long count = Math.min(TRUSTED_AFTER, (entry(key) & COUNT_MASK) + 1);
    entries.set(slot(key), (key & KEY_MASK) | (now() << COUNT_BITS) | count);
  }

  void forget(long key) {
    if (entry(key) != 0) {
      entries.set(slot(key), 0);
    }
  }

  private long entry(long key) {
    long entry = entries.get(slot(key));
    return (entry & KEY_MASK) == (key & KEY_MASK) ? entry : 0;
  }

  private static int slot(long key) {
    return (int) key & (SLOTS - 1);
  }

  private static long now() {
    return (System.nanoTime() >>> TICK_SHIFT) & TIME_MASK;
  }
}
