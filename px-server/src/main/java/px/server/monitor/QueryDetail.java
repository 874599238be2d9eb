package px.server.monitor;

import static java.util.Objects.requireNonNull;
import static px.plan.ProcessReport.Counter.BYTES_SENT;
import static px.plan.ProcessReport.Counter.CACHE_BLOCKS;
import static px.plan.ProcessReport.Counter.PEAK_MEMORY_BYTES;
import static px.plan.ProcessReport.Counter.PRIMARY_BLOCKS;
import static px.plan.ProcessReport.Counter.REPLICA_BLOCKS;
import static px.plan.ProcessReport.Counter.SKIPPED_BLOCKS;
import static px.plan.ProcessReport.Counter.SPILLED_BYTES;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import px.optimizer.OptimizedPlan;
import px.optimizer.explain.Explain;
import px.plan.Plan;
import px.plan.Plans;
import px.plan.ProcessReport;
import px.plan.Route;
import px.plan.Site;
import px.server.monitor.ViewRows.OperatorRow;
import px.server.monitor.ViewRows.StageRow;
import px.server.monitor.ViewRows.TaskRow;
import px.server.node.NodeReport;
import px.server.node.Slice;
import px.server.schedule.QueryStatus;

/** One query's stages, tasks and operators, from its plan and what its processes have reported. */
final class QueryDetail {
  private final long id;
  private final boolean wantsCache;
  private final QueryStatus.Work work;
  private final List<Slice> slices;
  private final List<String> titles;
  private final IdentityHashMap<Plan, Integer> positions = new IdentityHashMap<>();
  private final Map<Integer, List<Usage.Share>> sharesByPosition;

  private QueryDetail(QueryStatus status, QueryStatus.Work work) {
    this.id = status.id();
    this.wantsCache = status.request().settings().useCache() && work.optimized() != null;
    this.work = work;
    this.slices =
        Slice.of(work.plan().query()).stream()
            .sorted(Comparator.comparingInt(Slice::number))
            .toList();
    this.titles = Explain.titles(work.plan());
    work.plan().query().nodes().forEach(plan -> positions.put(plan, positions.size()));
    this.sharesByPosition =
        Usage.of(work.reports()).shares().stream()
            .collect(Collectors.groupingBy(share -> share.operator().position()));
  }

  /** Nothing for a statement that never reached the workers. */
  static Optional<QueryDetail> of(QueryStatus status) {
    return Optional.ofNullable(status.work()).map(work -> new QueryDetail(status, work));
  }

  List<StageRow> stages() {
    return slices.stream().map(this::stage).toList();
  }

  List<TaskRow> tasks() {
    return slices.stream().flatMap(slice -> tasks(slice).stream()).toList();
  }

  List<OperatorRow> operators() {
    return slices.stream()
        .flatMap(slice -> slice.steps().stream().map(step -> operator(slice, step)))
        .toList();
  }

  private StageRow stage(Slice slice) {
    List<TaskRow> tasks = tasks(slice);
    Plan.Motion motion = slice.motion();
    var findings = new ArrayList<String>();
    for (Slice.Step step : slice.steps()) {
      findings(step.plan()).forEach(text -> findings.add(title(step.plan()) + ". " + text));
    }
    if (motion == null) {
      work.leftOut().forEach(why -> findings.add("Node left out: " + why + "."));
    }
    return new StageRow(
        id,
        slice.number(),
        motion == null ? null : slice.parent(),
        slice.site() == Site.WORKERS ? "workers" : ProcessReport.COORDINATOR,
        motion == null ? null : kind(motion.route()),
        tasks.size(),
        tasks.stream().mapToLong(TaskRow::rows).sum(),
        tasks.stream().mapToDouble(TaskRow::durationMs).max().orElse(0),
        tasks.stream().mapToLong(TaskRow::bytesSent).sum(),
        tasks.stream().mapToLong(TaskRow::memoryBytes).sum(),
        tasks.stream().mapToLong(TaskRow::spilledBytes).sum(),
        lines(findings));
  }

  private static String kind(Route route) {
    return switch (route) {
      case Route.Gather(var mergeKeys) -> mergeKeys.isEmpty() ? "Gather" : "Merge";
      case Route.Hash _ -> "Hash";
      case Route.Broadcast _ -> "Broadcast";
    };
  }

  private List<TaskRow> tasks(Slice slice) {
    Usage own = usage(slice.steps().stream().map(Slice.Step::plan));
    Usage sent = slice.motion() == null ? Usage.NONE : usage(Stream.of(slice.motion()));
    var rows = new ArrayList<TaskRow>();
    for (NodeReport report : work.nodeReports()) {
      String node = report.process().label();
      for (NodeReport.Task task : report.tasks()) {
        if (task.slice() == slice.number()) {
          rows.add(
              new TaskRow(
                  id,
                  slice.number(),
                  node,
                  task.ended() ? "ended" : "running",
                  Queries.millis(task.startNanos()),
                  Queries.millis(task.endNanos() - task.startNanos()),
                  usage(Stream.of(slice.top())).on(node).rows(),
                  sent.on(node).total(BYTES_SENT),
                  own.on(node).total(PEAK_MEMORY_BYTES),
                  own.on(node).total(SPILLED_BYTES)));
        }
      }
    }
    rows.sort(Comparator.comparing(TaskRow::node));
    return rows;
  }

  private OperatorRow operator(Slice slice, Slice.Step step) {
    Usage usage = usage(Stream.of(step.plan()));
    return new OperatorRow(
        id,
        slice.number(),
        position(step.plan()),
        step.depth(),
        title(step.plan()),
        estimate(step.plan()).map(Math::round).orElse(null),
        usage.rows(),
        usage.total(CACHE_BLOCKS),
        usage.total(REPLICA_BLOCKS),
        usage.total(PRIMARY_BLOCKS),
        usage.total(SKIPPED_BLOCKS),
        usage.total(PEAK_MEMORY_BYTES),
        usage.total(SPILLED_BYTES),
        lines(findings(step.plan())));
  }

  private List<String> findings(Plan plan) {
    Usage usage = usage(Stream.of(plan));
    var findings = new ArrayList<String>();
    if (plan instanceof Plan.Motion motion
        && motion.route() instanceof Route.Hash hash
        && !hash.keys().isEmpty()) {
      Findings.skew(usage, work.plan().nodes().size()).ifPresent(findings::add);
    }
    Findings.spill(usage).ifPresent(findings::add);
    // A bad estimate spreads upwards, and is worth telling only where it starts.
    if (Plans.inputs(plan).stream().allMatch(input -> badEstimate(input).isEmpty())) {
      badEstimate(plan).ifPresent(findings::add);
    }
    if (wantsCache) {
      Findings.coldCache(usage).ifPresent(findings::add);
    }
    Findings.laggingReplica(usage).ifPresent(findings::add);
    return findings;
  }

  private Optional<String> badEstimate(Plan plan) {
    return estimate(plan).flatMap(rows -> Findings.badEstimate(usage(Stream.of(plan)), rows));
  }

  private Optional<Double> estimate(Plan plan) {
    return Optional.ofNullable(work.optimized())
        .map(OptimizedPlan::estimates)
        .map(estimates -> estimates.get(position(plan)).rows());
  }

  private Usage usage(Stream<Plan> plans) {
    return new Usage(
        plans
            .flatMap(plan -> sharesByPosition.getOrDefault(position(plan), List.of()).stream())
            .toList());
  }

  private String title(Plan plan) {
    return titles.get(position(plan)).replaceFirst("  \\(slice.*", "");
  }

  private int position(Plan plan) {
    return requireNonNull(positions.get(plan));
  }

  private static @Nullable String lines(List<String> findings) {
    return findings.isEmpty() ? null : String.join("\n", findings);
  }
}
