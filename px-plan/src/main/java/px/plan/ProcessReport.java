package px.plan;

import java.util.List;
import java.util.Map;

/**
 * What one process did for a query, for EXPLAIN ANALYZE and the diagnostic views.
 *
 * @param node its node's name; empty for the coordinator
 */
public record ProcessReport(String node, List<Operator> operators) {
  public static final String COORDINATOR = "coordinator";

  /**
   * One plan node's share.
   *
   * @param position the node's, in {@link QueryPlan#nodes}
   * @param segments one for each thread that could run it
   */
  public record Operator(int position, List<Segment> segments, Map<Counter, Long> counters) {}

  /** The rows that a segment output, and when the first and the last, from the query's start. */
  public record Segment(long rows, long firstNanos, long lastNanos) {}

  /** What an operator may count beside its rows. */
  public enum Counter {
    CACHE_BLOCKS,
    REPLICA_BLOCKS,
    PRIMARY_BLOCKS,
    SKIPPED_BLOCKS,
    BYTES_SENT,
    PEAK_MEMORY_BYTES,
    SPILLED_BYTES,
    REPLAY_WAIT_NANOS
  }

  public Site site() {
    return node.isEmpty() ? Site.COORDINATOR : Site.WORKERS;
  }

  /** What users see in place of {@link #node}. */
  public String label() {
    return site() == Site.COORDINATOR ? COORDINATOR : node;
  }
}
