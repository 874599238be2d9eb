package px.executor.cache;

import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import px.catalog.snapshot.QuerySnapshot;

/** The granules of one relation, for as long as its blocks keep their meaning. */
public final class CachedTable {
  private static final Duration REFUSAL = Duration.ofMinutes(10);

  private final ColumnCache cache;
  private final Identity identity;
  private final Map<Integer, Granule> granules = new ConcurrentHashMap<>();
  private final Map<Set<FieldKey>, Long> refusedAtNanos = new ConcurrentHashMap<>();
  private volatile boolean dropped;

  /**
   * Tells a relation from others, and from what it was before.
   *
   * @param incarnation equal for as long as a block's version stands for the same values
   */
  public record Identity(
      String database, int oid, QuerySnapshot.TableKey incarnation, int blocksPerGranule) {}

  CachedTable(ColumnCache cache, Identity identity) {
    this.cache = cache;
    this.identity = identity;
  }

  public Identity identity() {
    return identity;
  }

  public Granule granule(int number) {
    Granule granule = granules.get(number);
    return granule != null ? granule : granules.computeIfAbsent(number, _ -> new Granule(this));
  }

  /** Says that a query scans these fields, from the cache or not. */
  public void noteUse(List<FieldKey> fields) {
    FieldKey.orRows(fields).forEach(field -> cache.demand().noteUse(new TableField(this, field)));
  }

  /** Whether the cache has held some of the field, and so knows its size. */
  public boolean hasMeasured(FieldKey field) {
    return cache.demand().bytesPerBlock(new TableField(this, field)).isPresent();
  }

  /** Notes that reading these fields together raised an error, or came to too much. */
  public void refuse(Collection<FieldKey> fields) {
    refusedAtNanos.put(Set.copyOf(fields), System.nanoTime());
  }

  /** Whether it is too soon to try caching these fields again. */
  public boolean refuses(Collection<FieldKey> fields) {
    refusedAtNanos.values().removeIf(then -> System.nanoTime() - then > REFUSAL.toNanos());
    return refusedAtNanos.keySet().stream().anyMatch(fields::containsAll);
  }

  /** Whether the cache has given it up. Queries may go on using it, but nothing is kept. */
  public boolean isDropped() {
    return dropped;
  }

  ColumnCache cache() {
    return cache;
  }

  void drop() {
    dropped = true;
    granules.values().forEach(Granule::clear);
  }
}
