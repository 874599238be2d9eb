package px.server.monitor;

import com.google.common.base.Ascii;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import px.catalog.snapshot.QuerySnapshot;
import px.plan.Plan;
import px.plan.ProcessReport.Counter;
import px.server.control.MonitorView.Viewer;
import px.server.monitor.ViewRows.QueryRow;
import px.server.schedule.QueryLog;
import px.server.schedule.QueryStatus;
import px.server.schedule.QueryStatus.Work;

/** The running and recent queries, as far as a viewer may see them. */
record Queries(QueryLog log) {
  List<QueryRow> rows(Viewer viewer) {
    return log.all().stream().map(status -> row(status, viewer)).toList();
  }

  /** Plans name tables, so other roles' queries have no stages, tasks or operators. */
  <T> List<T> details(Viewer viewer, Function<QueryDetail, List<T>> part) {
    return log.all().stream()
        .filter(status -> viewer.maySee(status.request().role()))
        .flatMap(status -> QueryDetail.of(status).stream())
        .flatMap(detail -> part.apply(detail).stream())
        .toList();
  }

  static QueryRow row(QueryStatus status, Viewer viewer) {
    boolean visible = viewer.maySee(status.request().role());
    Optional<Work> work = Optional.ofNullable(status.work());
    Optional<Work> shown = work.filter(_ -> visible);
    return new QueryRow(
        status.id(),
        status.request().pid(),
        status.request().role(),
        status.request().database(),
        state(status),
        route(status),
        visible ? status.reason() : null,
        status.startedAt(),
        work.map(w -> millis(w.elapsed().toNanos())).orElse(null),
        work.map(w -> millis(w.queued().toNanos())).orElse(null),
        work.map(w -> w.plan().nodes().stream().sorted().collect(Collectors.joining(", ")))
            .orElse(null),
        work.map(w -> w.plan().dop()).orElse(null),
        shown.map(Work::rows).orElse(null),
        shown.map(w -> status.state() == QueryStatus.State.FINISHED ? 1 : progress(w)).orElse(null),
        visible ? status.request().text().strip() : "<insufficient privilege>");
  }

  static String state(QueryStatus status) {
    return Ascii.toLowerCase(status.state().name());
  }

  static String route(QueryStatus status) {
    return status.state() == QueryStatus.State.FALLBACK ? "primary" : "px";
  }

  /** The share of the blocks to be scanned that have been. */
  private static double progress(Work work) {
    Map<Integer, Integer> blocks =
        work.snapshot().tables().stream()
            .collect(Collectors.toMap(QuerySnapshot.Table::oid, QuerySnapshot.Table::blocks));
    long planned = 0;
    for (Plan plan : work.plan().query().nodes()) {
      if (plan instanceof Plan.Scan scan) {
        long once = scan.leaves().stream().mapToLong(leaf -> blocks.getOrDefault(leaf, 0)).sum();
        planned += scan.full() ? once * work.plan().nodes().size() : once;
      } else if (plan instanceof Plan.ReplicaSql sql) {
        planned += blocks.getOrDefault(sql.driver(), 0);
      }
    }
    Usage usage = Usage.of(work.reports());
    long done = usage.blocksRead() + usage.total(Counter.SKIPPED_BLOCKS);
    return Math.min(99, 100 * done / Math.max(1, planned)) / 100.0;
  }

  static double millis(long nanos) {
    return Math.round(nanos / 1e3) / 1e3;
  }
}
