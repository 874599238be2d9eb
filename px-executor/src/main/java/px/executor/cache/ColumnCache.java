package px.executor.cache;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.collect.Maps;
import com.google.common.primitives.Ints;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A worker's cached columns, within a limit on their bytes.
 *
 * <p>The unit of eviction is one column of one granule. Caffeine's policy chooses, by frequency as
 * well as recency, so what one large scan brings in does not displace what is used again and again.
 * Filling in the background goes by whole columns instead: see {@link #makeRoom}.
 */
public final class ColumnCache implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ColumnCache.class);

  /** Lets the query that patched a granule finish, and a few more patches gather. */
  private static final long COMPACTION_DELAY_MILLIS = 200;

  private static final int TYPICAL_SLOT_BYTES = 32 << 10;

  /**
   * Filling leaves the rest to changed blocks, and to the little that queries read for themselves.
   */
  private static final double MOST_FILLED = 0.9;

  /**
   * A column gives way only to one that is used so many times as much, or the two would take turns.
   */
  private static final double CLEARLY_MORE = 2;

  /** What has been asked for only once evicts nothing. */
  private static final double REPEATED = 1.25;

  private final long capacity;
  private final Demand demand = new Demand();
  private final Map<Name, CachedTable> tables = new ConcurrentHashMap<>();
  private final Cache<Slot, Usage> slots;
  private final Queue<Slot> evicted = new ConcurrentLinkedQueue<>();
  private final Set<Granule> toCompact = ConcurrentHashMap.newKeySet();
  private final ScheduledExecutorService compactor =
      new ScheduledThreadPoolExecutor(
          1,
          Thread.ofPlatform().name("px-compactor").daemon().factory(),
          new ThreadPoolExecutor.DiscardPolicy());
  private @Nullable CacheSummary summary;

  private record Name(String database, int oid) {}

  private record Slot(Granule granule, FieldKey field) {
    TableField column() {
      return new TableField(granule.table(), field);
    }
  }

  public ColumnCache(long capacityBytes) {
    capacity = capacityBytes;
    slots =
        Caffeine.newBuilder()
            .executor(Runnable::run)
            // Without it Caffeine counts no uses until it is half full.
            .initialCapacity(Math.clamp(capacityBytes / TYPICAL_SLOT_BYTES, 1 << 10, 1 << 20))
            .maximumWeight(capacityBytes)
            .<Slot, Usage>weigher((_, usage) -> Ints.saturatedCast(usage.bytes()))
            .evictionListener((slot, _, _) -> evicted.add(slot))
            .build();
  }

  public long capacityBytes() {
    return capacity;
  }

  /** A relation's granules. What was cached of an earlier incarnation goes. */
  public CachedTable table(CachedTable.Identity identity) {
    var name = new Name(identity.database(), identity.oid());
    CachedTable table = tables.get(name);
    return table != null && table.identity().equals(identity) ? table : replace(name, identity);
  }

  private synchronized CachedTable replace(Name name, CachedTable.Identity identity) {
    dropIf(old ->
        old.oid() == name.oid && old.database().equals(name.database) && !old.equals(identity));
    return tables.computeIfAbsent(name, _ -> new CachedTable(this, identity));
  }

  public List<CachedTable.Identity> tables() {
    return tables.values().stream().map(CachedTable::identity).toList();
  }

  public synchronized void dropIf(Predicate<CachedTable.Identity> gone) {
    for (CachedTable table : List.copyOf(tables.values())) {
      CachedTable.Identity identity = table.identity();
      if (gone.test(identity)) {
        tables.remove(new Name(identity.database(), identity.oid()));
        table.drop();
        demand.forget(table);
      }
    }
  }

  /** The same object for as long as nothing changes. */
  public synchronized CacheSummary summary() {
    dropEvicted();
    if (summary == null) {
      summary =
          new CacheSummary(
              capacity,
              totals().entrySet().stream()
                  .map(total ->
                      describe(total.getKey().table(), total.getKey().field(), total.getValue()))
                  .toList());
    }
    return summary;
  }

  private Map<TableField, Usage> totals() {
    Map<TableField, Usage> totals = new HashMap<>();
    slots.asMap().forEach((slot, usage) -> totals.merge(slot.column(), usage, Usage::plus));
    return totals;
  }

  /** Says that a query has come, which makes earlier uses count for less. */
  public void noteQuery() {
    demand.noteQuery();
  }

  /**
   * Tells whether all that a query lacks fits, once columns that are clearly less used are gone,
   * and if so evicts those. Part of it would make no query faster, and would be read again and
   * again.
   *
   * @param missingBlocks for each of the query's columns, cached or not
   */
  public synchronized boolean makeRoom(Map<TableField, Long> missingBlocks) {
    dropEvicted();
    Map<TableField, Usage> totals = totals();
    double excess =
        (double) totals.values().stream().mapToLong(Usage::bytes).sum()
            - (double) capacity * MOST_FILLED;
    double uses = Double.POSITIVE_INFINITY;
    for (Map.Entry<TableField, Long> wanted : missingBlocks.entrySet()) {
      if (wanted.getValue() > 0) {
        excess += demand.bytesPerBlock(wanted.getKey()).orElse(0) * (double) wanted.getValue();
        uses = Math.min(uses, demand.uses(wanted.getKey()));
      }
    }
    Set<TableField> victims = new HashSet<>();
    for (TableField column : usedLess(totals.keySet(), uses < REPEATED ? 0 : uses / CLEARLY_MORE)) {
      if (excess > 0 && !missingBlocks.containsKey(column)) {
        victims.add(column);
        excess -= (double) requireNonNull(totals.get(column)).bytes();
      }
    }
    if (excess > 0) {
      return false;
    }
    slots.asMap().keySet().stream()
        .filter(slot -> victims.contains(slot.column()))
        .forEach(evicted::add);
    dropEvicted();
    return true;
  }

  /** The least used first. */
  private List<TableField> usedLess(Set<TableField> columns, double bound) {
    return Maps.toMap(columns, demand::uses).entrySet().stream()
        .filter(column -> column.getValue() < bound)
        .sorted(Map.Entry.comparingByValue())
        .map(Map.Entry::getKey)
        .toList();
  }

  Demand demand() {
    return demand;
  }

  private static CacheSummary.CachedColumn describe(
      CachedTable table, FieldKey field, Usage usage) {
    CachedTable.Identity identity = table.identity();
    return new CacheSummary.CachedColumn(
        identity.database(), identity.incarnation(), field.source(), usage.blocks(), usage.bytes());
  }

  void touch(Granule granule, List<FieldKey> fields) {
    for (FieldKey field : fields) {
      var _ = slots.getIfPresent(new Slot(granule, field));
    }
  }

  /** Every change to a granule's layers comes through here, so that the account stays exact. */
  synchronized void update(Granule granule, UnaryOperator<List<Layer>> how) {
    dropEvicted();
    account(granule, granule.table().isDropped() ? List.of() : how.apply(granule.layers()));
    dropEvicted();
  }

  private void account(Granule granule, List<Layer> layers) {
    Map<FieldKey, Usage> before = granule.usage();
    granule.set(layers);
    Map<FieldKey, Usage> after = granule.usage();
    for (FieldKey field : before.keySet()) {
      if (!after.containsKey(field)) {
        slots.invalidate(new Slot(granule, field));
      }
    }
    after.forEach((field, usage) -> {
      // Writing counts as a use, which a column does not earn by getting a neighbour.
      if (!usage.equals(before.get(field))) {
        var slot = new Slot(granule, field);
        demand.noteSize(slot.column(), usage);
        slots.put(slot, usage);
      }
    });
    summary = null;
  }

  private void dropEvicted() {
    slots.cleanUp();
    for (Slot slot = evicted.poll(); slot != null; slot = evicted.poll()) {
      FieldKey field = slot.field;
      account(
          slot.granule, slot.granule.layers().stream().map(layer -> layer.without(field)).toList());
      slots.cleanUp();
    }
  }

  /** Whether memory may be spent on speed alone. */
  boolean hasRoomToSpare() {
    return slots.policy().eviction().orElseThrow().weightedSize().orElseThrow()
        < capacity - capacity / 4;
  }

  void compactSoon(Granule granule) {
    if (toCompact.add(granule)) {
      var _ =
          compactor.schedule(
              () -> compact(granule), COMPACTION_DELAY_MILLIS, TimeUnit.MILLISECONDS);
    }
  }

  private void compact(Granule granule) {
    toCompact.remove(granule);
    try {
      granule.compact();
      granule.tune();
    } catch (RuntimeException e) {
      LOG.warn("could not compact a cached granule", e);
      granule.clear();
    }
  }

  @Override
  public void close() {
    compactor.shutdownNow();
  }
}
