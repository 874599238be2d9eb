package px.executor.cache;

import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import px.catalog.snapshot.QuerySnapshot;

/** The granules of one relation, for as long as its blocks keep their meaning. */
public final class CachedTable {
  private final ColumnCache cache;
  private final Identity identity;
  private final Map<Integer, Granule> granules = new ConcurrentHashMap<>();
  private final Set<FieldKey> refused = ConcurrentHashMap.newKeySet();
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

  /**
   * Notes that these fields raised an error, or were too large, so that nobody fills them again.
   */
  public void refuse(Collection<FieldKey> fields) {
    refused.addAll(fields);
  }

  public boolean refuses(FieldKey field) {
    return refused.contains(field);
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
