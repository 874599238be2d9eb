package px.executor.cache;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.time.Duration;
import java.util.OptionalDouble;

/**
 * How much queries have lately asked for each column, and how large it is, whether or not it is
 * cached.
 */
final class Demand {
  /** Counted in queries, so that a round of reports keeps its standing however slow they are. */
  private static final double HALF_LIFE_QUERIES = 100;

  private static final Duration HALF_LIFE = Duration.ofMinutes(15);

  /** Bounds how long a column that is no longer used can keep others out. */
  private static final double MOST_USES = 16;

  private static final int MOST_COLUMNS = 1 << 16;

  private static final class Entry {
    double uses;
    double age;
    Usage sample = new Usage(0, 0);
  }

  private final Cache<TableField, Entry> entries =
      Caffeine.newBuilder().executor(Runnable::run).maximumSize(MOST_COLUMNS).build();
  private final long startNanos = System.nanoTime();
  private long queries;

  synchronized void noteQuery() {
    queries++;
  }

  synchronized void noteUse(TableField column) {
    Entry entry = entries.get(column, _ -> new Entry());
    entry.uses = Math.min(MOST_USES, uses(entry) + 1);
    entry.age = age();
  }

  /** Takes what one granule holds of the column. */
  synchronized void noteSize(TableField column, Usage usage) {
    Entry entry = entries.get(column, _ -> new Entry());
    if (usage.blocks() >= entry.sample.blocks()) {
      entry.sample = usage;
    }
  }

  /** Each use counts for 1 at first, and then for less and less. */
  synchronized double uses(TableField column) {
    Entry entry = entries.getIfPresent(column);
    return entry == null ? 0 : uses(entry);
  }

  /** Empty until some of it has been cached. */
  synchronized OptionalDouble bytesPerBlock(TableField column) {
    Entry entry = entries.getIfPresent(column);
    return entry == null || entry.sample.blocks() == 0
        ? OptionalDouble.empty()
        : OptionalDouble.of(entry.sample.bytes() / (double) entry.sample.blocks());
  }

  synchronized void forget(CachedTable table) {
    entries.asMap().keySet().removeIf(column -> column.table().equals(table));
  }

  private double uses(Entry entry) {
    return entry.uses * Math.pow(2, entry.age - age());
  }

  /** In half-lives. */
  private double age() {
    return queries / HALF_LIFE_QUERIES
        + (System.nanoTime() - startNanos) / (double) HALF_LIFE.toNanos();
  }
}
