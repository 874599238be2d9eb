package px.server.schedule;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import px.catalog.snapshot.QuerySnapshot;
import px.optimizer.OptimizedPlan;
import px.plan.ProcessReport;
import px.plan.SlicedPlan;
import px.server.node.NodeReport;

/**
 * A running or ended query, at one moment.
 *
 * @param reason why it failed, or went to the primary
 * @param work null if it never reached the scheduler
 */
public record QueryStatus(
    long id,
    QueryRequest request,
    State state,
    Instant startedAt,
    @Nullable String reason,
    @Nullable Work work) {

  /** How far a query has come. */
  public enum State {
    QUEUED,
    RUNNING,
    FINISHED,
    CANCELED,
    FAILED,
    /** The primary runs it. */
    FALLBACK
  }

  /**
   * What PX has done for it.
   *
   * @param optimized null for a prewarm
   * @param plan with the nodes of the last attempt
   * @param nodeReports the coordinator's, then those of the workers that have sent one
   * @param leftOut the nodes that it was retried without, and why
   */
  public record Work(
      @Nullable OptimizedPlan optimized,
      SlicedPlan plan,
      QuerySnapshot snapshot,
      Duration elapsed,
      Duration queued,
      long rows,
      List<NodeReport> nodeReports,
      List<String> leftOut) {

    /** For EXPLAIN ANALYZE. */
    public List<ProcessReport> reports() {
      return nodeReports.stream().map(NodeReport::process).toList();
    }
  }
}
