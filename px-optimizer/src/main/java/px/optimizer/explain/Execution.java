package px.optimizer.explain;

import java.util.List;
import px.plan.ProcessReport;

/**
 * What happened when a plan ran, for EXPLAIN ANALYZE.
 *
 * @param reports the coordinator's and each worker's
 * @param queuedNanos spent waiting for admission
 */
public record Execution(List<ProcessReport> reports, long executionNanos, long queuedNanos) {}
