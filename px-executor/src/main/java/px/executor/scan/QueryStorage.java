package px.executor.scan;

import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import px.catalog.snapshot.QuerySnapshot;
import px.catalog.snapshot.SnapshotReader;
import px.executor.cache.CachedTable;
import px.executor.cache.ColumnCache;
import px.executor.cache.FieldKey;
import px.executor.replica.ClientSettings;
import px.executor.replica.ReplicaQuery;
import px.executor.replica.ReplicaValues;
import px.executor.run.Execution;
import px.executor.run.Granules;
import px.executor.run.KeyFilter;
import px.executor.run.Producer;
import px.executor.run.Replica;
import px.executor.run.Tables;
import px.plan.Plan;
import px.plan.Plans;
import px.plan.QueryPlan;
import px.plan.Route;
import px.plan.SessionSettings;

/** One query's way to PostgreSQL's rows in one process. */
public final class QueryStorage implements Tables, AutoCloseable {
  private final ColumnCache cache;
  private final Upkeep upkeep;
  private final SnapshotReader reader;
  private final boolean usesCache;
  private final SessionSettings settings;
  private final ClientSettings clientSettings;
  private final ReplicaValues replica;

  private final AtomicBoolean closed = new AtomicBoolean();

  /** What the cache should fill with, once that can no longer slow this query. */
  private final Queue<Filler.Part> toFill = new ConcurrentLinkedQueue<>();

  /** What works on the cache when queries do not. */
  record Upkeep(Background background, Filler filler, Refresher refresher) {}

  QueryStorage(
      ColumnCache cache,
      Upkeep upkeep,
      SnapshotReader reader,
      boolean usesCache,
      SessionSettings settings,
      ReplicaValues replica) {
    this.cache = cache;
    this.upkeep = upkeep;
    this.reader = reader;
    this.usesCache = usesCache;
    this.settings = settings;
    this.clientSettings = new ClientSettings(settings);
    this.replica = replica;
    upkeep.background().queryStarted();
  }

  public Replica replica() {
    return replica;
  }

  @Override
  public Producer scan(Plan.Scan scan, List<KeyFilter> keyFilters, Execution execution) {
    return new TableScan(scan, keyFilters, this, execution);
  }

  @Override
  public Producer query(Plan.ReplicaSql query, Execution execution) {

    return new ReplicaQuery(query, reader, clientSettings, execution);
  }

  /**
   * Opens the transactions that this node may need after the client has had a row. Later, DDL that
   * waits for the query would keep them from locking the tables, and it would be too late to fall
   * back.
   */
  public void prepare(Execution execution, List<Plan> operatorsHere) {
    if (usesCache) {
      Stream<Plan.Scan> offloaded =
          operatorsHere.stream()
              .flatMap(node ->
                  node instanceof Plan.ReplicaSql query ? query.warms().stream() : Stream.empty());
      Stream.concat(offloaded, execution.plan().copies().stream())
          .flatMap(scan -> partsOf(scan, execution))
          .forEach(toFill::add);
    }
    if (!streams(execution.plan().query())) {
      return;
    }
    for (Plan node : operatorsHere) {
      if (node instanceof Plan.Scan scan) {
        List<Share> shares = shares(scan, execution);
        open(
            !usesCache || !shares.stream().allMatch(share -> share.isCached(keys(scan))),
            shares.stream().anyMatch(share -> share.unsettled().length > 0));
      } else if (node instanceof Plan.ReplicaSql query && query.isDivided()) {
        // Without a driver there is one statement, which has its connection before its first row.
        open(
            true,
            !query.wholeTables().stream().allMatch(this::isSettled) || !isSettled(query.driver()));
      }
    }
  }

  private Stream<Filler.Part> partsOf(Plan.Scan scan, Execution execution) {
    List<FieldKey> keys = keys(scan);
    List<Share> shares = shares(scan, execution);
    shares.forEach(share -> share.leaf().cached().noteUse(keys));
    return shares.stream().map(share -> new Filler.Part(target(share), keys));
  }

  /**
   * Whether a scan may read blocks that {@link #prepare} did not foresee: no row has gone out by
   * then, or the transactions are open in any case.
   */
  boolean mayConnectLate(Execution execution) {
    return !usesCache || !streams(execution.plan().query());
  }

  /** Whether a row may come out before every table has been read. */
  private static boolean streams(QueryPlan query) {
    return !query.isShort() && streams(query.root());
  }

  private static boolean streams(Plan plan) {
    return switch (plan) {
      case Plan.Sort _, Plan.Aggregate _, Plan.Window _ -> false;
      case Plan.Project _, Plan.Filter _, Plan.Limit _ -> streams(Plans.inputs(plan).getFirst());
      case Plan.Motion(_, _, _, Route.Gather gather, _) -> gather.mergeKeys().isEmpty();
      default -> true;
    };
  }

  private boolean isSettled(int oid) {
    return reader.versions(oid).settled();
  }

  private void open(boolean local, boolean primary) {
    if (local) {
      reader.local().close();
    }
    // A replica connection that opens later may find blocks that have changed since.
    if (local || primary) {
      reader.primary().close();
    }
  }

  /** Caches the fields of every scan in the plan, for this node's granules. */
  public void prewarm(Execution execution) {
    for (Plan node : execution.plan().query().nodes()) {
      if (node instanceof Plan.Scan scan && usesCache) {
        new TableScan(scan, List.of(), this, execution).load();
      }
    }
  }

  /**
   * Stops SQL over the engine's values. The reader, and what runs on it, is the caller's to close.
   */
  @Override
  public void close() {
    if (closed.compareAndSet(false, true)) {
      replica.close();
      upkeep.background().queryEnded();
      upkeep.filler().request(List.copyOf(toFill));
    }
  }

  boolean usesCache() {
    return usesCache;
  }

  /** Has the share's first granule cached after the query, which needed no more than its start. */
  void fillStart(Share share, List<FieldKey> keys) {
    if (usesCache) {
      toFill.add(
          new Filler.Part(target(new Share(share.leaf(), share.granules().subList(0, 1))), keys));
    }
  }

  /** Says that cached blocks of the share have been found changed. */
  void follow(Share share) {
    upkeep.refresher().follow(target(share));
  }

  /** Says that these fields of the share are being scanned. */
  void renew(Share share, List<FieldKey> keys) {
    if (usesCache) {
      share.leaf().cached().noteUse(keys);
    }
    upkeep.refresher().renew(target(share));
  }

  private Background.Target target(Share share) {
    return new Background.Target(reader.snapshot(), share, settings);
  }

  Leases leases() {
    return new Leases(reader);
  }

  List<FieldKey> keys(Plan.Scan scan) {
    return scan.fields().stream().map(field -> FieldKey.of(field, settings)).toList();
  }

  List<Share> shares(Plan.Scan scan, Execution execution) {
    Granules granules = execution.services().granules();
    return scan.leaves().stream()
        .map(oid -> leaf(oid, execution))
        .map(leaf ->
            new Share(
                leaf,
                IntStream.range(0, leaf.granuleCount())
                    .filter(granule -> scan.full() || granules.isMine(leaf.oid(), granule))
                    .boxed()
                    .toList()))
        .toList();
  }

  private Leaf leaf(int oid, Execution execution) {
    QuerySnapshot snapshot = reader.snapshot();
    QuerySnapshot.Table table = snapshot.table(oid);
    int blocksPerGranule = execution.services().granules().blocksPerGranule();
    return new Leaf(
        new BlockReader(table, reader.snapshot().names(), clientSettings, execution.memory()),
        reader.versions(oid),
        cache.table(
            new CachedTable.Identity(
                snapshot.database(), oid, snapshot.key(table), blocksPerGranule)));
  }
}
