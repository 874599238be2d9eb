package px.server.schedule;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import px.catalog.SqlError;
import px.catalog.SqlState;
import px.catalog.Unsupported;
import px.catalog.snapshot.HeldSnapshot;
import px.catalog.snapshot.QuerySnapshot;
import px.catalog.snapshot.Snapshots;
import px.motion.Endpoint;
import px.optimizer.CacheContents;
import px.optimizer.Environment;
import px.optimizer.OptimizedPlan;
import px.plan.Plan;
import px.plan.QueryPlan;
import px.plan.Route;
import px.plan.SessionSettings;
import px.plan.Site;
import px.plan.SlicedPlan;
import px.server.config.CoordinatorConfig;
import px.server.node.Cluster;
import px.server.node.Message;
import px.server.node.MessageCodec;
import px.server.node.Node;
import px.server.node.NodeRegistry;
import px.server.settings.PxSettings;
import px.server.settings.Setting;
import px.server.settings.WorkersPolicy;
import px.server.worker.CpuMeter;
import px.server.worker.Engine;

/**
 * Runs plans on the cluster. A session first asks where its query would go ({@link #place}), has it
 * optimized for that placement, and then {@link #start}s it.
 */
public final class Scheduler implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Scheduler.class);
  private static final Duration WATCH_PERIOD = Duration.ofMillis(100);
  private static final Duration RETIRE_PATIENCE = Duration.ofSeconds(1);

  private final Snapshots snapshots;
  private final CpuMeter cpu = new CpuMeter();
  private final Admission admission = new Admission();
  private final Placer placer = new Placer(admission::inUse);
  private final QueryLog log = new QueryLog();
  private final NodeRegistry registry;
  private final Endpoint endpoint;
  private final Engine engine;
  private final Launcher launcher;
  private final LockWatcher locks;
  private final ScheduledExecutorService timers =
      Executors.newScheduledThreadPool(2, Thread.ofPlatform().name("px-watch").daemon().factory());

  /** Returns when workers can register. The snapshots stay the caller's to close. */
  public Scheduler(CoordinatorConfig config, Snapshots snapshots) {
    this.snapshots = snapshots;
    this.registry = new NodeRegistry(this::primaryPosition, cpu::latest);
    var dispatcher = new Dispatcher(registry, snapshots);
    this.endpoint = Cluster.endpoint("coordinator", config.secretFile(), dispatcher);
    this.engine = Engine.ofCoordinator(config, snapshots);
    this.launcher = new Launcher(registry, placer, admission, dispatcher, endpoint, engine);
    this.locks = new LockWatcher(snapshots.servicePools());
    try {
      Cluster.listen(endpoint, config.listenAddress(), config.motionPort());
    } catch (RuntimeException e) {
      close();
      throw e;
    }
    every(WATCH_PERIOD, () -> locks.check(log.running()));
    every(WATCH_PERIOD, dispatcher::checkNodes);
    every(Cluster.STATUS_PERIOD, () -> cpu.sample(List.of()));
  }

  /** Where a query over the snapshot's tables would run now, or {@link Unsupported} if nowhere. */
  public Placement place(QueryRequest request, QuerySnapshot snapshot) {
    PxSettings settings = request.settings();
    if (settings.workersPolicy() == WorkersPolicy.AUTO
        && !settings.forced()
        && request.cost() < settings.minPgPlanCost()) {
      throw new Unsupported("its cost is below polar_px_min_pg_plan_cost, and the policy is auto");
    }
    return placer.place(
        settings,
        registry.available(),
        !registry.hasReplicas(),
        request.cost(),
        node -> CachedShares.of(registry.lastKnown(node), snapshot));
  }

  public Environment.Cores cores(Placement placement) {
    List<Node> nodes = placement.nodes().stream().map(registry::lastKnown).toList();
    int all = Integer.MAX_VALUE;
    int own = placement.dop();
    for (Node node : nodes) {
      all = Math.min(all, node.status().cpu().cores());
      own = Math.min(own, node.among(nodes).cores());
    }
    return new Environment.Cores(all, own);
  }

  /** What those nodes hold, for the optimizer. */
  public CacheContents cached(QueryRequest request, Placement placement, QuerySnapshot snapshot) {
    return request.settings().useCache()
        ? new CachedShares(placement.nodes().stream().map(registry::lastKnown).toList(), snapshot)
        : CacheContents.OFF;
  }

  /** Equal for as long as {@link #cached} would tell the same. */
  public Object cacheState(QueryRequest request, Placement placement) {
    return request.settings().useCache()
        ? placement.nodes().stream().map(node -> registry.lastKnown(node).cache()).toList()
        : CacheContents.OFF;
  }

  /**
   * Admits a query, or queues it, without waiting. Its work starts with {@link QueryRun#next}.
   *
   * @param onAbort told, on any thread and without being allowed to block it, of an error that ends
   *     the query from outside the session: the lock timeout, or a failure after the first row
   * @throws SqlError if the worker limit would be exceeded
   * @throws Unsupported instead, for a cheap query
   */
  public QueryRun start(
      QueryRequest request, OptimizedPlan plan, HeldSnapshot snapshot, Consumer<SqlError> onAbort) {
    return start(new Job(request, plan, plan.sliced(), snapshot), onAbort);
  }

  /** As {@link #start}, for a run with no rows that ends when the scans' columns are cached. */
  public QueryRun prewarm(
      QueryRequest request,
      List<Plan.Scan> scans,
      SessionSettings settings,
      HeldSnapshot snapshot,
      Consumer<SqlError> onAbort) {
    PxSettings everywhere = request.settings().with(Setting.WORKERS_POLICY, "multi_nodes");
    var wide =
        new QueryRequest(
            request.pid(), request.role(), request.database(), request.text(), everywhere, 0);
    List<Plan> gathers = new ArrayList<>();
    for (Plan.Scan scan : scans) {
      var nothing = new Plan.Project(scan, List.of());
      gathers.add(
          new Plan.Motion(
              nothing, gathers.size() + 1, Site.WORKERS, new Route.Gather(List.of()), false));
    }
    var query = new QueryPlan(new Plan.Append(gathers, List.of()), List.of());
    Placement placement = place(wide, snapshot.snapshot());
    var plan = new SlicedPlan(query, placement.nodes(), placement.dop(), settings);
    return start(new Job(wide, null, plan, snapshot), onAbort);
  }

  /** Records a statement that stays on the primary without having had a {@link QueryRun}. */
  public void recordFallback(QueryRequest request, String reason) {
    log.turnedAway(request, QueryStatus.State.FALLBACK, reason);
  }

  /** Tells, by its backend's pid, a px session's own {@code polar_px_wait_lock_timeout}. */
  public void setWaiterTimeouts(IntFunction<Optional<Duration>> timeouts) {
    locks.setWaiterTimeouts(timeouts);
  }

  /**
   * Closes px's idle connections to a database, everywhere, so that it can be dropped or copied.
   */
  public void retire(String database) {
    byte[] request = MessageCodec.encode(new Message.Retire(database));
    CompletableFuture<?>[] replies =
        registry.nodes().stream()
            .map(node -> node.link().request(request))
            .toArray(CompletableFuture[]::new);
    snapshots.retire(database);
    engine.retire(database);
    CompletableFuture.allOf(replies)
        .orTimeout(RETIRE_PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
        .exceptionally(_ -> null)
        .join();
  }

  public NodeRegistry registry() {
    return registry;
  }

  public QueryLog log() {
    return log;
  }

  public int workersInUse(Node node) {
    return admission.inUse(node.name());
  }

  public int queued() {
    return admission.queued();
  }

  @Override
  public void close() {
    var shutdown = new SqlError(SqlState.ADMIN_SHUTDOWN, "px is shutting down");
    log.running().forEach(run -> run.interrupt(shutdown));
    timers.shutdownNow();
    endpoint.close();
    engine.close();
  }

  private QueryRun start(Job job, Consumer<SqlError> onAbort) {
    try {
      var run = new QueryRun(launcher, log, job, onAbort);
      log.started(run);
      return run;
    } catch (SqlError e) {
      log.turnedAway(job.request(), QueryStatus.State.FAILED, e.getMessage());
      throw e;
    }
  }

  private long primaryPosition() {
    try {
      return snapshots.status().position();
    } catch (Unsupported _) {
      return 0;
    }
  }

  private void every(Duration period, Runnable duty) {
    Runnable survivor =
        () -> {
          try {
            duty.run();
          } catch (RuntimeException | OutOfMemoryError e) {
            LOG.error("a periodic check failed", e);
          }
        };
    var _ = timers.scheduleWithFixedDelay(survivor, 0, period.toMillis(), TimeUnit.MILLISECONDS);
  }
}
