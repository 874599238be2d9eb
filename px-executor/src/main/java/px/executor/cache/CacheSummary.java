package px.executor.cache;

import java.util.List;

/** What one node's cache holds, for the optimizer and for {@code polar_px_cache}. */
public record CacheSummary(long capacityBytes, List<CachedColumn> columns) {
  public static final CacheSummary NONE = new CacheSummary(0, List.of());

  /**
   * One column of one relation that has blocks of its own.
   *
   * @param source as in {@link px.plan.Plan.Field}
   * @param blocks how many it is cached for, counting those that have changed since
   */
  public record CachedColumn(
      String database, int relation, String source, long blocks, long bytes) {}

  public long usedBytes() {
    return columns.stream().mapToLong(CachedColumn::bytes).sum();
  }
}
