package px.server.monitor;

import com.google.common.base.Ascii;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MultiGauge;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.jvm.JvmThreadMetrics;
import io.micrometer.core.instrument.binder.system.FileDescriptorMetrics;
import io.micrometer.core.instrument.binder.system.UptimeMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import px.catalog.Unsupported;
import px.catalog.snapshot.Snapshots;
import px.plan.ProcessReport.Counter;
import px.server.node.Node;
import px.server.schedule.QueryStatus;
import px.server.schedule.Scheduler;

/** The coordinator's figures and those that workers report to it, for Prometheus. */
final class Metrics {
  private static final int MAX_REASONS = 100;
  private static final Pattern PARTICULARS = Pattern.compile("\".*\"|'.*'|\\b[0-9][0-9.]*");
  private static final Map<Counter, String> BLOCK_SOURCES =
      Map.of(
          Counter.CACHE_BLOCKS, "cache",
          Counter.REPLICA_BLOCKS, "replica",
          Counter.PRIMARY_BLOCKS, "primary",
          Counter.SKIPPED_BLOCKS, "skipped");

  private final PrometheusMeterRegistry registry =
      new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  private final Scheduler scheduler;
  private final Set<String> reasons = ConcurrentHashMap.newKeySet();
  private final List<Runnable> nodeGauges = new ArrayList<>();
  private final Timer duration = timer("px.query.duration", "PX queries, from admission to end");
  private final Timer queuing = timer("px.query.queuing", "Waits for workers");

  Metrics(Scheduler scheduler, Snapshots snapshots) {
    this.scheduler = scheduler;
    List.of(
            new JvmMemoryMetrics(),
            new JvmThreadMetrics(),
            new FileDescriptorMetrics(),
            new UptimeMetrics())
        .forEach(binder -> binder.bindTo(registry));
    gauge("px.queries.running", "PX queries that run or queue", scheduler.log()::runningCount);
    gauge("px.queries.queued", "PX queries that wait for workers", scheduler::queued);
    gauge("px.wal.following", "1 while px reads the primary's WAL", () -> following(snapshots));
    gauge(
        "px.service.connections.active",
        "The coordinator's short statements on the primary",
        () -> snapshots.servicePools().usage().active());
    perNode("ready", "1 if it takes queries", node -> node.state() == Node.State.READY ? 1 : 0);
    perNode("workers", "Workers in use", scheduler::workersInUse);
    perNode("cpu.ratio", "How busy its cores are", node -> node.status().cpu().busy());
    perNode("heap.bytes", "Its worker's heap in use", node -> node.status().heapBytes());
    perNode("cache.bytes", "Its column cache", node -> node.cache().usedBytes());
    perNode("cache.limit.bytes", "Its column cache's limit", node -> node.cache().capacityBytes());
    perNode("replay.lag.bytes", "WAL yet to replay", scheduler.registry()::lagBytes);
    perNode("replay.lag.seconds", "Time behind the primary", node -> node.stalledMillis() / 1e3);
    perNode("connections.active", "Pooled, in use", node -> node.status().connections().active());
    perNode("connections.idle", "Pooled, idle", node -> node.status().connections().idle());
    perNode("connections.waiting", "Waits for one", node -> node.status().connections().waiting());
  }

  private static int following(Snapshots snapshots) {
    try {
      var _ = snapshots.status();
      return 1;
    } catch (Unsupported _) {
      return 0;
    }
  }

  /** Counts a statement that has ended, or gone to the primary. */
  void record(QueryStatus status) {
    String route = Queries.route(status);
    registry.counter("px.queries", "route", route, "state", Queries.state(status)).increment();
    if (status.state() == QueryStatus.State.FALLBACK) {
      registry.counter("px.fallbacks", "reason", kindOf(status)).increment();
    }
    QueryStatus.Work work = status.work();
    if (work != null) {
      duration.record(work.elapsed());
      queuing.record(work.queued());
      Usage usage = Usage.of(work.reports());
      BLOCK_SOURCES.forEach((counter, source) ->
          registry.counter("px.blocks", "source", source).increment((double) usage.total(counter)));
      registry.counter("px.motion.bytes").increment((double) usage.total(Counter.BYTES_SENT));
      registry.counter("px.spilled.bytes").increment((double) usage.total(Counter.SPILLED_BYTES));
    }
  }

  /**
   * The reason without its names and numbers: they are users' text, and there is no end to them.
   */
  private String kindOf(QueryStatus status) {
    String reason = Ascii.truncate(Objects.toString(status.reason(), ""), 1000, "");
    String kind = Ascii.truncate(PARTICULARS.matcher(reason).replaceAll("_"), 120, "...");
    if (reasons.size() < MAX_REASONS) {
      reasons.add(kind);
    }
    return reasons.contains(kind) ? kind : "other";
  }

  String scrape() {
    nodeGauges.forEach(Runnable::run);
    return registry.scrape();
  }

  private Timer timer(String name, String description) {
    Duration[] buckets =
        LongStream.of(1, 3, 10, 30, 100, 300, 1000, 3000, 10_000, 30_000, 100_000)
            .mapToObj(Duration::ofMillis)
            .toArray(Duration[]::new);
    return Timer.builder(name)
        .description(description)
        .serviceLevelObjectives(buckets)
        .register(registry);
  }

  private void gauge(String name, String description, Supplier<Number> value) {
    Gauge.builder(name, value).description(description).register(registry);
  }

  private void perNode(String name, String description, Function<Node, Number> value) {
    MultiGauge gauge =
        MultiGauge.builder("px.node." + name).description(description).register(registry);
    nodeGauges.add(() -> {
      var rows = new ArrayList<MultiGauge.Row<?>>();
      for (Node node : scheduler.registry().nodes()) {
        rows.add(MultiGauge.Row.of(Tags.of("node", node.name()), value.apply(node)));
      }
      gauge.register(rows, true);
    });
  }
}
