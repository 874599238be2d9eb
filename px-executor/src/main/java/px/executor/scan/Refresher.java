package px.executor.scan;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import px.executor.cache.CachedTable;

/**
 * Patches the cached granules of a table that is being written, between queries, so that the next
 * one finds only the last moments' changes to read. It lets go of a table when the writes stop, or
 * the queries do.
 */
final class Refresher {
  private static final Duration INTERVAL = Duration.ofSeconds(1);
  private static final Duration AFTER_LAST_QUERY = Duration.ofMinutes(15);

  /** Each waits twice as long as the one before. */
  private static final int MOST_IDLE_ROUNDS = 5;

  private final Background background;
  private final Map<CachedTable, Interest> followed = new ConcurrentHashMap<>();

  private record Interest(Background.Target target, long sinceNanos) {}

  Refresher(Background background) {
    this.background = background;
  }

  /** Says that a query has found cached blocks of the target changed. */
  void follow(Background.Target target) {
    CachedTable table = target.share().leaf().cached();
    if (followed.put(table, new Interest(target, System.nanoTime())) == null) {
      schedule(table, 0);
    }
  }

  /** Says that a query has scanned the target. */
  void renew(Background.Target target) {
    followed.replace(target.share().leaf().cached(), new Interest(target, System.nanoTime()));
  }

  private void schedule(CachedTable table, int idleRounds) {
    background.schedule(INTERVAL.multipliedBy(1L << idleRounds), () -> round(table, idleRounds));
  }

  private void round(CachedTable table, int idleRounds) {
    Interest interest = followed.get(table);
    int idle = MOST_IDLE_ROUNDS;
    try {
      if (interest != null
          && !table.isDropped()
          && System.nanoTime() - interest.sinceNanos < AFTER_LAST_QUERY.toNanos()) {
        idle = refresh(interest.target) ? 0 : idleRounds + 1;
      }
    } finally {
      if (idle < MOST_IDLE_ROUNDS) {
        schedule(table, idle);
      } else {
        followed.remove(table);
      }
    }
  }

  /** Tells whether the table has changed since the last round or query. */
  private boolean refresh(Background.Target target) {
    int count = target.share().granules().size();
    int position = background.read(target, reading -> patchFrom(0, target.share(), reading));
    boolean changed = position < count;
    while (position < count - 1) {
      int from = position + 1;
      position = background.read(target, reading -> patchFrom(from, target.share(), reading));
    }
    return changed;
  }

  /** Patches the first stale granule, and others with it; returns its position, or the count. */
  private static int patchFrom(int first, Share share, Background.Reading reading) {
    for (int position = first; position < share.granules().size(); position++) {
      int granule = share.granules().get(position);
      Leaf leaf = reading.leaf();
      if (!leaf.granule(granule).plainFields().isEmpty() && !leaf.isCached(granule, List.of())) {
        reading.load(List.of(), granule, share.after(position));
        return position;
      }
    }
    return share.granules().size();
  }
}
