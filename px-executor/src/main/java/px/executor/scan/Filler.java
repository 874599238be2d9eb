package px.executor.scan;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import px.executor.cache.CachedTable;
import px.executor.cache.FieldKey;

/** Fills the cache, a granule at a time, with what queries had PostgreSQL compute instead. */
final class Filler {
  private static final int MOST_JOBS = 4096;

  private final Background background;
  private final Set<Job> queued = ConcurrentHashMap.newKeySet();

  private record Job(CachedTable table, Set<FieldKey> fields, List<Integer> granules) {}

  Filler(Background background) {
    this.background = background;
  }

  void request(Background.Target target, List<FieldKey> fields) {
    Share share = target.share();
    var job = new Job(share.leaf().cached(), Set.copyOf(fields), share.granules());
    if (queued.size() < MOST_JOBS && queued.add(job)) {
      background.schedule(
          Duration.ZERO,
          () -> {
            try {
              fill(target, fields);
            } finally {
              queued.remove(job);
            }
          });
    }
  }

  private void fill(Background.Target target, List<FieldKey> fields) {
    Leaf leaf = target.share().leaf();
    for (int granule : target.share().granules()) {
      if (leaf.cached().isDropped() || leaf.cached().refuses(fields)) {
        return;
      }
      leaf.granule(granule).touch(fields);
      if (!leaf.isCached(granule, fields)) {
        background.read(
            target,
            reading -> {
              reading.load(fields, granule, List.of());
              return granule;
            });
      }
    }
  }
}
