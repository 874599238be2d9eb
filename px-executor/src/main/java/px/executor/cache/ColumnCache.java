package px.executor.cache;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.google.common.primitives.Ints;
import java.util.HashMap;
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
 */
public final class ColumnCache implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ColumnCache.class);

  /** Lets the query that patched a granule finish, and a few more patches gather. */
  private static final long COMPACTION_DELAY_MILLIS = 200;

  private static final int TYPICAL_SLOT_BYTES = 32 << 10;

  private final long capacity;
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

  private record Slot(Granule granule, FieldKey field) {}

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
    dropIf(
        old ->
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
      }
    }
  }

  /** The same object for as long as nothing changes. */
  public synchronized CacheSummary summary() {
    dropEvicted();
    if (summary == null) {
      record Column(CachedTable table, FieldKey field) {}
      Map<Column, Usage> totals = new HashMap<>();
      slots
          .asMap()
          .forEach(
              (slot, usage) ->
                  totals.merge(new Column(slot.granule.table(), slot.field), usage, Usage::plus));
      summary =
          new CacheSummary(
              capacity,
              totals.entrySet().stream()
                  .map(
                      total ->
                          describe(total.getKey().table, total.getKey().field, total.getValue()))
                  .toList());
    }
    return summary;
  }

  private static CacheSummary.CachedColumn describe(
      CachedTable table, FieldKey field, Usage usage) {
    CachedTable.Identity identity = table.identity();
    return new CacheSummary.CachedColumn(
        identity.database(), identity.oid(), field.source(), usage.blocks(), usage.bytes());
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
    after.forEach(
        (field, usage) -> {
          // Writing counts as a use, which a column does not earn by getting a neighbour.
          if (!usage.equals(before.get(field))) {
            slots.put(new Slot(granule, field), usage);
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
      granule.expandBusyText();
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
