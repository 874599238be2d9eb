package px.server.node;

import java.util.List;
import px.plan.ProcessReport;

/** What one process has done for a query so far. */
public record NodeReport(ProcessReport process, List<Task> tasks) {
  /** A slice's run in that process, timed from the query's start there. */
  public record Task(int slice, long startNanos, long endNanos, boolean ended) {}
}
