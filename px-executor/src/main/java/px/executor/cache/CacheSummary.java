package px.executor.cache;

import java.util.List;
import px.catalog.snapshot.QuerySnapshot;

/** What one node's cache holds, for the optimizer and for {@code polar_px_cache}. */
public record CacheSummary(long capacityBytes, List<CachedColumn> columns) {
  public static final CacheSummary NONE = new CacheSummary(0, List.of());

  /**
   * One column of one relation that has blocks of its own.
   *
   * @param incarnation of the relation; what is cached of an earlier one is of no use
   * @param source as in {@link px.plan.Plan.Field}
   * @param blocks how many it is cached for, counting those that have changed since
   */
  public record CachedColumn(
      String database, QuerySnapshot.TableKey incarnation, String source, long blocks, long bytes) {
    public int relation() {
      return incarnation.oid();
    }
  }

  public long usedBytes() {
    return columns.stream().mapToLong(CachedColumn::bytes).sum();
  }
}
