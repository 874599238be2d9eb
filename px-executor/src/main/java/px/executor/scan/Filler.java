package px.executor.scan;

import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import px.executor.cache.CachedTable;
import px.executor.cache.ColumnCache;
import px.executor.cache.FieldKey;
import px.executor.cache.TableField;

/**
 * Fills the cache, a granule at a time, with what a query had PostgreSQL compute instead: with all
 * of it, or with none if the cache has no room.
 */
final class Filler {
  private static final int MOST_JOBS = 4096;

  private final Background background;
  private final ColumnCache cache;
  private final Set<List<Name>> queued = ConcurrentHashMap.newKeySet();

  /** What one scan reads of one leaf. */
  record Part(Background.Target target, List<FieldKey> fields) {
    private Leaf leaf() {
      return target.share().leaf();
    }

    private List<Integer> granules() {
      return target.share().granules();
    }

    private boolean isPossible() {
      return !leaf().cached().isDropped() && !leaf().cached().refuses(fields);
    }
  }

  private record Name(CachedTable table, List<FieldKey> fields, List<Integer> granules) {}

  Filler(Background background, ColumnCache cache) {
    this.background = background;
    this.cache = cache;
  }

  /** Takes the parts of one query. */
  void request(List<Part> parts) {
    List<Name> job =
        parts.stream()
            .map(part -> new Name(part.leaf().cached(), part.fields, part.granules()))
            .toList();
    if (!job.isEmpty() && queued.size() < MOST_JOBS && queued.add(job)) {
      background.schedule(
          Duration.ZERO,
          () -> {
            try {
              fill(parts);
            } finally {
              queued.remove(job);
            }
          });
    }
  }

  private void fill(List<Part> parts) {
    for (Part part : parts) {
      if (!part.granules().isEmpty()
          && !FieldKey.orRows(part.fields).stream().allMatch(part.leaf().cached()::hasMeasured)) {
        fill(part, part.granules().getFirst());
      }
    }
    Map<TableField, Long> missing = missingBlocks(parts);
    if (missing.values().stream().allMatch(blocks -> blocks == 0) || cache.makeRoom(missing)) {
      parts.forEach(part -> part.granules().forEach(granule -> fill(part, granule)));
    }
  }

  private static Map<TableField, Long> missingBlocks(List<Part> parts) {
    record Slot(TableField column, int granule) {}
    Set<Slot> counted = new HashSet<>();
    Map<TableField, Long> missing = new HashMap<>();
    for (Part part : parts.stream().filter(Part::isPossible).toList()) {
      Leaf leaf = part.leaf();
      for (FieldKey field : FieldKey.orRows(part.fields)) {
        var column = new TableField(leaf.cached(), field);
        long blocks = 0;
        for (int granule : part.granules()) {
          if (!leaf.granule(granule).has(field) && counted.add(new Slot(column, granule))) {
            blocks += leaf.endBlock(granule) - leaf.firstBlock(granule);
          }
        }
        missing.merge(column, blocks, Long::sum);
      }
    }
    return missing;
  }

  private void fill(Part part, int granule) {
    if (part.isPossible() && !part.leaf().isCached(granule, part.fields)) {
      part.leaf().granule(granule).touch(part.fields);
      background.read(
          part.target,
          reading -> {
            reading.load(part.fields, granule, List.of());
            return granule;
          });
    }
  }
}
