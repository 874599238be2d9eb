package px.server.route;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import px.catalog.snapshot.QuerySnapshot;
import px.hints.Hints;
import px.optimizer.Environment;
import px.optimizer.OptimizedPlan;
import px.optimizer.Optimizer;
import px.plan.SessionSettings;
import px.server.node.MessageCodec;
import px.server.route.PlanCache.Bound;
import px.server.schedule.Placement;
import px.server.schedule.QueryRequest;
import px.server.schedule.Scheduler;

/**
 * Gets a bound query its plan. The optimizer needs the tables' sizes, which come with the snapshot;
 * so that it need not wait for them, it starts with those that the last such snapshot had.
 */
final class Optimizing {
  private static final Executor AHEAD =
      Executors.newCachedThreadPool(Thread.ofPlatform().name("px-plan-", 1).daemon().factory());

  /** Sizes that agree in so many leading bits get the same plan. */
  private static final int SIZE_BITS = 6;

  private final Machinery machinery;
  private final QueryRequest request;
  private final SessionSettings settings;
  private final Environment.PrimaryPlan primary;
  private final Hints hints;
  private final Bound bound;
  private CompletableFuture<?> ahead = CompletableFuture.completedFuture(true);

  Optimizing(Machinery machinery, QueryRequest request, Probe probe, Hints hints, Bound bound) {
    this.machinery = machinery;
    this.request = request;
    this.settings = probe.settings().ofValues();
    this.primary = probe.plan();
    this.hints = hints;
    this.bound = bound;
  }

  /** Returns at once. A failure is dropped, as {@link #finish} will meet it again if it holds. */
  void start() {
    QuerySnapshot last =
        bound.hasPlan() ? null : machinery.plans().lastSnapshot(bound).orElse(null);
    if (last == null) {
      return;
    }
    try {
      ahead =
          CompletableFuture.runAsync(
                  () -> MessageCodec.prepare(optimize(last).sliced().query()), AHEAD)
              .exceptionally(_ -> null);
    } catch (OutOfMemoryError _) {
      // The system allows no more threads.
    }
  }

  OptimizedPlan finish(QuerySnapshot snapshot) {
    machinery.plans().noteSnapshot(bound, snapshot);
    ahead.join();
    return optimize(snapshot);
  }

  private OptimizedPlan optimize(QuerySnapshot snapshot) {
    Scheduler scheduler = machinery.scheduler();
    Placement placement = scheduler.place(request, snapshot);
    Environment.Cores cores = scheduler.cores(placement);
    Map<QuerySnapshot.TableKey, Integer> sizes = new HashMap<>();
    snapshot.tables().forEach(table -> sizes.put(snapshot.key(table), roughly(table.blocks())));
    return bound.optimized(
        List.of(
            hints,
            placement,
            cores,
            settings,
            scheduler.cacheState(request, placement),
            sizes,
            primary),
        () ->
            Optimizer.optimize(
                bound.query().plan(),
                bound.query().columns(),
                environment(snapshot, placement, cores)));
  }

  private Environment environment(
      QuerySnapshot snapshot, Placement placement, Environment.Cores cores) {
    Map<Integer, Integer> blocks = new HashMap<>();
    snapshot.tables().forEach(table -> blocks.put(table.oid(), table.blocks()));
    return new Environment(
        bound.catalog(),
        hints,
        placement.nodes(),
        placement.dop(),
        cores,
        settings,
        machinery.capabilities(),
        machinery.scheduler().cached(request, placement, snapshot),
        oid -> blocks.getOrDefault(oid, -1),
        primary);
  }

  private static int roughly(int blocks) {
    return blocks & -Math.max(1, Integer.highestOneBit(blocks) >> (SIZE_BITS - 1));
  }
}
