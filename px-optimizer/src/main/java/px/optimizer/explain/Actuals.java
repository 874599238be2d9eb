package px.optimizer.explain;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import px.plan.ProcessReport;
import px.plan.Site;

/** Adds what the processes reported of a run to the entries of EXPLAIN ANALYZE. */
final class Actuals {

  private final Execution execution;
  private final ExplainOptions options;
  private final Map<Integer, List<Share>> byPosition = new HashMap<>();

  private record Share(String node, Site site, ProcessReport.Operator operator) {
    /** The coordinator is one segment, however many threads it uses. */
    List<ProcessReport.Segment> segments() {
      List<ProcessReport.Segment> threads = operator.segments();
      return site == Site.WORKERS
          ? threads
          : threads.stream().reduce(Share::merge).stream().toList();
    }

    private static ProcessReport.Segment merge(
        ProcessReport.Segment one, ProcessReport.Segment other) {
      if (one.rows() == 0 || other.rows() == 0) {
        return one.rows() == 0 ? other : one;
      }
      return new ProcessReport.Segment(
          one.rows() + other.rows(),
          Math.min(one.firstNanos(), other.firstNanos()),
          Math.max(one.lastNanos(), other.lastNanos()));
    }
  }

  Actuals(Execution execution, ExplainOptions options) {
    this.execution = execution;
    this.options = options;
    for (ProcessReport report : execution.reports()) {
      for (ProcessReport.Operator operator : report.operators()) {
        byPosition
            .computeIfAbsent(operator.position(), _ -> new ArrayList<>())
            .add(new Share(report.label(), report.site(), operator));
      }
    }
  }

  /** Rows and times, as averages over the segments that output the node's rows at a site. */
  void addRows(Entry entry, int position, Site site) {
    List<Share> shares = shares(position, site);
    List<ProcessReport.Segment> segments =
        shares.stream().flatMap(share -> share.segments().stream()).toList();
    entry.property("Actual Loops", segments.size());
    if (segments.isEmpty()) {
      entry.append(" (never executed)");
      return;
    }
    LongSummaryStatistics rows =
        segments.stream().mapToLong(ProcessReport.Segment::rows).summaryStatistics();
    List<ProcessReport.Segment> timed =
        rows.getMax() == 0 ? segments : segments.stream().filter(s -> s.rows() > 0).toList();
    LongSummaryStatistics last =
        timed.stream().mapToLong(ProcessReport.Segment::lastNanos).summaryStatistics();
    double first =
        timed.stream().mapToLong(ProcessReport.Segment::firstNanos).average().orElseThrow();
    String time = "";
    String times = "";
    if (options.timing()) {
      time = Explain.format("time=%.3f..%.3f ", millis(first), millis(last.getAverage()));
      times =
          Explain.format(
              "  Time: min=%.3f avg=%.3f max=%.3f",
              millis((double) last.getMin()),
              millis(last.getAverage()),
              millis((double) last.getMax()));
      entry.property("Actual Startup Time", millis(first));
      entry.property("Actual Total Time", millis(last.getAverage()));
      entry.property("Min Time", millis((double) last.getMin()));
      entry.property("Max Time", millis((double) last.getMax()));
    }
    entry.append(
        Explain.format(" (actual %srows=%.0f loops=%d)", time, rows.getAverage(), segments.size()));
    entry.property("Actual Rows", Math.round(rows.getAverage() * 100) / 100.0);
    entry.property("Min Rows", rows.getMin());
    entry.property("Max Rows", rows.getMax());
    if (segments.size() > 1) {
      entry.line(
          Explain.format(
              "Rows: min=%d avg=%.0f max=%d%s",
              rows.getMin(), rows.getAverage(), rows.getMax(), times));
    }
    if (options.verbose() && segments.size() > 1) {
      addWorkers(entry, shares);
    }
  }

  private void addWorkers(Entry entry, List<Share> shares) {
    List<Map<String, Object>> workers = new ArrayList<>();
    for (Share share : shares) {
      for (ProcessReport.Segment segment : share.segments()) {
        Map<String, Object> worker = new LinkedHashMap<>();
        worker.put("Worker Number", workers.size());
        worker.put("Node", share.node());
        String time = "";
        if (options.timing()) {
          double first = millis((double) segment.firstNanos());
          double last = millis((double) segment.lastNanos());
          time = Explain.format("time=%.3f..%.3f ", first, last);
          worker.put("Actual Startup Time", first);
          worker.put("Actual Total Time", last);
        }
        worker.put("Actual Rows", segment.rows());
        worker.put("Actual Loops", 1);
        entry.line(
            Explain.format(
                "Worker %d (%s): actual %srows=%d",
                workers.size(), share.node(), time, segment.rows()));
        workers.add(worker);
      }
    }
    entry.property("Workers", workers);
  }

  /** Where the blocks of the node at this position came from. */
  void addBlocks(Entry entry, int position) {
    List<Integer> positions = List.of(position);
    long cache = total(positions, ProcessReport.Counter.CACHE_BLOCKS);
    long replicas = total(positions, ProcessReport.Counter.REPLICA_BLOCKS);
    long primary = total(positions, ProcessReport.Counter.PRIMARY_BLOCKS);
    long skipped = total(positions, ProcessReport.Counter.SKIPPED_BLOCKS);
    entry.line(
        Explain.format(
            "Blocks: cache=%d replicas=%d primary=%d skipped=%d",
            cache, replicas, primary, skipped));
    entry.property("Cache Blocks", cache);
    entry.property("Replica Blocks", replicas);
    entry.property("Primary Blocks", primary);
    entry.property("Skipped Blocks", skipped);
  }

  /**
   * Who ran a slice and what it used, given the positions of its motion's input and of all its
   * nodes.
   */
  void addSlice(Entry entry, Site site, int planned, int input, List<Integer> positions) {
    int launched = shares(input, site).stream().mapToInt(share -> share.segments().size()).sum();
    entry.line(Explain.format("Workers: planned=%d launched=%d", planned, launched));
    entry.property("Workers Planned", planned);
    entry.property("Workers Launched", launched);
    entry.detail(
        "Nodes", shares(input, site).stream().map(Share::node).distinct().sorted().toList());
    long sent = total(positions, ProcessReport.Counter.BYTES_SENT);
    entry.line("Moved: " + sent + " bytes");
    entry.property("Bytes Moved", sent);
    addMemory(entry, positions);
  }

  /** What the nodes at these positions used together. */
  void addMemory(Entry entry, List<Integer> positions) {
    long memory = kilobytes(total(positions, ProcessReport.Counter.PEAK_MEMORY_BYTES));
    long spilled = kilobytes(total(positions, ProcessReport.Counter.SPILLED_BYTES));
    entry.line(Explain.format("Memory: %dkB  Spilled: %dkB", memory, spilled));
    entry.property("Peak Memory Usage", memory);
    entry.property("Disk Usage", spilled);
  }

  /** The times of the whole statement, in milliseconds, by name. */
  Map<String, Double> times() {
    long replay =
        byPosition.values().stream()
            .flatMap(List::stream)
            .mapToLong(share ->
                share
                    .operator()
                    .counters()
                    .getOrDefault(ProcessReport.Counter.REPLAY_WAIT_NANOS, 0L))
            .max()
            .orElse(0);
    Map<String, Double> times = new LinkedHashMap<>();
    times.put("Queuing Time", millis((double) execution.queuedNanos()));
    times.put("Replay Wait Time", millis((double) replay));
    times.put("Execution Time", millis((double) execution.executionNanos()));
    return times;
  }

  static double millis(double nanos) {
    return Math.round(nanos / 1000) / 1000.0;
  }

  private static long kilobytes(long bytes) {
    return Math.ceilDiv(bytes, 1024);
  }

  private long total(List<Integer> positions, ProcessReport.Counter counter) {
    return positions.stream()
        .flatMap(position -> shares(position).stream())
        .mapToLong(share -> share.operator().counters().getOrDefault(counter, 0L))
        .sum();
  }

  /** A motion's senders report it too, but its rows are those of its receivers. */
  private List<Share> shares(int position, Site site) {
    return shares(position).stream().filter(share -> share.site() == site).toList();
  }

  private List<Share> shares(int position) {
    return byPosition.getOrDefault(position, List.of());
  }
}
