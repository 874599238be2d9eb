package px.server.monitor;

import java.util.Collections;
import java.util.Comparator;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import px.plan.ProcessReport.Counter;

/** What stands out in an operator's figures, in words. Small figures never do. */
final class Findings {
  private static final long MANY_ROWS = 10_000;
  private static final long MANY_BLOCKS = 64;
  private static final int SKEW_FACTOR = 3;
  private static final int ESTIMATE_FACTOR = 10;
  private static final long LONG_WAIT_MILLIS = 100;

  private Findings() {}

  /** Of a redistribution: one node got several times the others' average. */
  static Optional<String> skew(Usage received, int nodes) {
    if (nodes < 2 || received.rows() < MANY_ROWS) {
      return Optional.empty();
    }
    Map.Entry<String, Long> busiest =
        Collections.max(received.rowsByNode().entrySet(), Map.Entry.comparingByValue());
    long others = (received.rows() - busiest.getValue()) / (nodes - 1);
    return when(
        busiest.getValue() > SKEW_FACTOR * others,
        "Skew: %s got %d%% of the rows, because a few values of the key are very common.",
        busiest.getKey(),
        100 * busiest.getValue() / received.rows());
  }

  static Optional<String> spill(Usage usage) {
    long bytes = usage.total(Counter.SPILLED_BYTES);
    return when(
        bytes > 0,
        "Spill: %,d kB went to disk. A larger polar_px_query_memory would avoid that.",
        Math.ceilDiv(bytes, 1024));
  }

  /**
   * Only too many rows count, since a limit or a join's filter may rightly leave too few. One
   * node's rows are compared, since the estimate of a replicated operator is for each.
   */
  static Optional<String> badEstimate(Usage usage, double estimate) {
    long mostOnOneNode = usage.rowsByNode().values().stream().max(Long::compare).orElse(0L);
    return when(
        usage.rows() >= MANY_ROWS && mostOnOneNode > ESTIMATE_FACTOR * estimate,
        "Bad estimate: %,.0f rows were expected and %,d came. Run ANALYZE, or give a Rows hint.",
        estimate,
        usage.rows());
  }

  static Optional<String> coldCache(Usage usage) {
    long read = usage.blocksRead();
    long uncached = read - usage.total(Counter.CACHE_BLOCKS);
    boolean mostlyPrimary = usage.total(Counter.PRIMARY_BLOCKS) * 2 > uncached;
    return when(
        read >= MANY_BLOCKS && uncached * 2 > read,
        mostlyPrimary
            ? "Cold cache: %d%% of the blocks were new or just changed, and came mostly from the"
                + " primary."
            : "Cold cache: %d%% of the blocks came from PostgreSQL. polar_px_prewarm fills the"
                + " cache now.",
        100 * uncached / Math.max(1, read));
  }

  static Optional<String> laggingReplica(Usage usage) {
    return usage.shares().stream()
        .max(Comparator.comparingLong(share -> share.count(Counter.REPLAY_WAIT_NANOS)))
        .flatMap(slowest -> {
          long millis = slowest.count(Counter.REPLAY_WAIT_NANOS) / 1_000_000;
          return when(
              millis >= LONG_WAIT_MILLIS,
              "Lagging replica: %s waited %,d ms for replay.",
              slowest.node(),
              millis);
        });
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private static Optional<String> when(boolean found, String words, Object... figures) {
    return found ? Optional.of(String.format(Locale.ROOT, words, figures)) : Optional.empty();
  }
}
