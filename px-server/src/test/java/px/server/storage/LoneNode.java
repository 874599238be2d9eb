package px.server.storage;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import px.catalog.Catalog;
import px.catalog.Unsupported;
import px.catalog.connect.ConnectionPools;
import px.catalog.snapshot.HeldSnapshot;
import px.catalog.snapshot.SnapshotReader;
import px.catalog.snapshot.SnapshotReaders;
import px.catalog.snapshot.Snapshots;
import px.catalog.snapshot.StaleCatalog;
import px.executor.cache.CacheSummary;
import px.executor.operator.Operators;
import px.executor.run.Exchanges;
import px.executor.run.Execution;
import px.executor.run.Granules;
import px.executor.run.KeyFilter;
import px.executor.run.Memory;
import px.executor.run.MemoryPool;
import px.executor.run.Producer;
import px.executor.scan.QueryStorage;
import px.executor.scan.Storage;
import px.executor.vector.Batch;
import px.plan.Column;
import px.plan.Plan;
import px.plan.Plans;
import px.plan.ProcessReport.Counter;
import px.plan.QueryPlan;
import px.plan.SessionSettings;
import px.plan.SlicedPlan;
import px.server.config.ServiceRole;
import px.server.testing.Await;
import px.server.testing.Queries;
import px.server.testing.Sql;
import px.server.testing.TestCluster;
import px.server.testing.Vectors;

/**
 * A worker on the first replica, with a cache of a chosen size, that runs plans as they are given:
 * no optimizer stands between a test and the path that it is about.
 */
final class LoneNode implements AutoCloseable {
  private static final long MEMORY_BYTES = 1L << 30;

  final Connection primary;
  final Map<String, String> settings = new HashMap<>();
  boolean useCache = true;
  int blocksPerGranule = 32;

  private final String database;
  private final Snapshots snapshots;
  private final ConnectionPools replicaPools;
  private final ConnectionPools primaryPools;
  private final SnapshotReaders readers;
  private final Storage storage;

  /** A query's rows, sorted, each with its values between bars; and its block counts. */
  record Result(List<String> rows, Map<Counter, Long> counters) {
    long blocks(Counter counter) {
      return counters.getOrDefault(counter, 0L);
    }

    long blocksRead() {
      return blocks(Counter.REPLICA_BLOCKS) + blocks(Counter.PRIMARY_BLOCKS);
    }
  }

  LoneNode(String database, long cacheBytes) throws SQLException {
    this(database, cacheBytes, Duration.ofSeconds(10));
  }

  LoneNode(String database, long cacheBytes, Duration sweepInterval) throws SQLException {
    TestCluster cluster = TestCluster.servers();
    this.database = database;
    primary = cluster.connectPrimary(database);
    Sql.execute(primary, "SET TimeZone = 'UTC'");
    for (String name : SessionSettings.NAMES) {
      settings.put(name, Sql.value(primary, "SHOW " + name));
    }
    var worker = cluster.local().url(1, ServiceRole.WORKER);
    snapshots = new Snapshots(cluster.local().url(1, ServiceRole.COORDINATOR), worker, 8);
    replicaPools = new ConnectionPools(cluster.local().url(2, ServiceRole.WORKER), 8);
    primaryPools = new ConnectionPools(worker, 8);
    readers = new SnapshotReaders(replicaPools, primaryPools, snapshots);
    storage = new Storage(readers, cacheBytes, sweepInterval);
    Await.until("the WAL stream", this::canTakeSnapshot);
  }

  private boolean canTakeSnapshot() {
    try {
      snapshots.take(catalog(), List.of(), null).close();
      return true;
    } catch (Unsupported | StaleCatalog _) {
      return false;
    }
  }

  Catalog catalog() {
    return snapshots.catalog(database);
  }

  CacheSummary summary() {
    return storage.summary();
  }

  void execute(String sql) throws SQLException {
    Sql.execute(primary, sql);
    Await.until("the catalog to show it", this::canTakeSnapshot);
  }

  /** Runs a query here, and asserts that its rows are the primary's. */
  Result check(String sql) throws SQLException {
    return check(sql, Function.identity());
  }

  Result check(String sql, Function<Plan, Plan> rewrite) throws SQLException {
    Result result = run(sql, rewrite);
    assertThat(result.rows).as(sql).isEqualTo(expected(sql));
    return result;
  }

  List<String> expected(String sql) throws SQLException {
    return Sql.rows(primary, sql).stream().sorted().toList();
  }

  Result run(String sql, Function<Plan, Plan> rewrite) {
    try (Started query = start(sql, rewrite)) {
      return query.finish();
    }
  }

  /** Binds a query and takes its snapshot. */
  Started start(String sql, Function<Plan, Plan> rewrite) {
    while (true) {
      Catalog catalog = catalog();
      QueryPlan bound =
          Queries.bind(sql, catalog, select -> Queries.evaluate(primary, select)).plan();
      List<Integer> tables =
          bound.nodes().stream().flatMap(node -> Plans.relations(node).stream()).toList();
      try {
        Plan plan = rewrite.apply(withFiltersInScans(bound.root()));
        return new Started(
            plan, snapshots.take(catalog, tables, null), new Granules.All(blocksPerGranule));
      } catch (StaleCatalog _) {
        Thread.yield();
      }
    }
  }

  private static Plan withFiltersInScans(Plan plan) {
    return plan instanceof Plan.Filter(Plan.Scan s, var condition)
        ? Plans.scanWith(s, s.fields(), condition, s.outputs())
        : Plans.mapInputs(plan, LoneNode::withFiltersInScans);
  }

  /** A rewrite of each scan of a plan. */
  static Function<Plan, Plan> eachScan(Function<Plan.Scan, Plan> change) {
    return plan ->
        plan instanceof Plan.Scan scan
            ? change.apply(scan)
            : Plans.mapInputs(plan, input -> eachScan(change).apply(input));
  }

  /** A query that has its snapshot, and has read nothing yet. */
  final class Started implements AutoCloseable {
    final Plan plan;
    final QueryStorage tables;
    final Execution execution;
    private final HeldSnapshot held;
    private final SnapshotReader reader;

    private Started(Plan plan, HeldSnapshot held, Granules granules) {
      this.plan = plan;
      this.held = held;
      reader = readers.open(held.snapshot(), Duration.ofSeconds(30));
      var session = new SessionSettings(Map.copyOf(settings));
      Path spill = Path.of(System.getProperty("java.io.tmpdir"));
      var memory = new Memory(new MemoryPool(MEMORY_BYTES), MEMORY_BYTES, spill);
      tables = storage.open(reader, useCache, session, memory);
      execution =
          new Execution(
              new SlicedPlan(new QueryPlan(plan, List.of()), List.of("node2"), 3, session),
              new Execution.Services(tables, granules, tables.replica(), new NoMotions()),
              memory);
    }

    /** The same query and snapshot on a node that joins now. Closing either ends the snapshot. */
    Started on(Granules granules) {
      return new Started(plan, held, granules);
    }

    void prepare() {
      tables.prepare(execution, execution.plan().query().nodes());
    }

    Result finish() {
      List<String> rows = Collections.synchronizedList(new ArrayList<>());
      prepare();
      try (var operators = new Operators(execution)) {
        operators.run(plan, List.of(), _ -> batch -> rows.addAll(lines(batch)));
      }
      Map<Counter, Long> counters = new HashMap<>();
      execution
          .profile()
          .report("")
          .operators()
          .forEach(each -> each.counters().forEach((c, n) -> counters.merge(c, n, Long::sum)));
      return new Result(rows.stream().sorted().toList(), counters);
    }

    private List<String> lines(Batch batch) {
      List<Column> columns = plan.outputs();
      return IntStream.range(0, batch.size())
          .mapToObj(row ->
              IntStream.range(0, columns.size())
                  .mapToObj(c -> Vectors.text(columns.get(c).type(), batch.vector(c), row))
                  .map(text -> Objects.toString(text, ""))
                  .collect(joining("|")))
          .toList();
    }

    @Override
    public void close() {
      tables.close();
      reader.close();
      held.close();
    }
  }

  private record NoMotions() implements Exchanges {
    @Override
    public Producer receive(Plan.Motion motion, List<KeyFilter> keyFilters, Execution execution) {
      throw new IllegalStateException("a lone node has no motions");
    }

    @Override
    public void abandon(Plan.Motion motion) {
      throw new IllegalStateException("a lone node has no motions");
    }
  }

  @Override
  public void close() throws SQLException {
    storage.close();
    replicaPools.close();
    primaryPools.close();
    snapshots.close();
    primary.close();
  }
}
