package px.server.monitor;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import px.plan.ProcessReport;
import px.plan.ProcessReport.Counter;

/** What some operators did, in some of a query's processes. */
record Usage(List<Share> shares) {
  static final Usage NONE = new Usage(List.of());

  /** One operator's part in one process. */
  record Share(String node, ProcessReport.Operator operator) {
    long count(Counter counter) {
      return operator.counters().getOrDefault(counter, 0L);
    }

    long rows() {
      return operator.segments().stream().mapToLong(ProcessReport.Segment::rows).sum();
    }
  }

  static Usage of(List<ProcessReport> reports) {
    var shares = new ArrayList<Share>();
    for (ProcessReport report : reports) {
      report.operators().forEach(operator -> shares.add(new Share(report.label(), operator)));
    }
    return new Usage(shares);
  }

  Usage on(String node) {
    return new Usage(shares.stream().filter(share -> share.node().equals(node)).toList());
  }

  long total(Counter counter) {
    return shares.stream().mapToLong(share -> share.count(counter)).sum();
  }

  long rows() {
    return shares.stream().mapToLong(Share::rows).sum();
  }

  Map<String, Long> rowsByNode() {
    var rows = new TreeMap<String, Long>();
    shares.forEach(share -> rows.merge(share.node(), share.rows(), Long::sum));
    return rows;
  }

  long blocksRead() {
    return total(Counter.CACHE_BLOCKS)
        + total(Counter.REPLICA_BLOCKS)
        + total(Counter.PRIMARY_BLOCKS);
  }
}
