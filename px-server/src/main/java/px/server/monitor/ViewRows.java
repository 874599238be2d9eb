package px.server.monitor;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** The rows of the views in sql/polar_monitor.sql, which the web page shows too. */
final class ViewRows {
  private ViewRows() {}

  record NodeRow(
      String name,
      String host,
      int port,
      @Nullable String slotName,
      String type,
      String state,
      boolean pxNode,
      long lagBytes,
      int workers,
      double cpuPercent,
      long cacheBytes,
      long heapBytes) {}

  record CacheRow(String node, String datname, long relid, int columns, long blocks, long bytes) {}

  record QueryRow(
      long queryId,
      int pid,
      String usename,
      String datname,
      String state,
      String route,
      @Nullable String reason,
      Instant startedAt,
      @Nullable Double durationMs,
      @Nullable Double queuedMs,
      @Nullable String nodes,
      @Nullable Integer dop,
      @Nullable Long rows,
      @Nullable Double progress,
      String query) {}

  record StageRow(
      long queryId,
      int stage,
      @Nullable Integer parentStage,
      String site,
      @Nullable String motion,
      int tasks,
      long rows,
      double durationMs,
      long bytesSent,
      long memoryBytes,
      long spilledBytes,
      @Nullable String findings) {}

  record TaskRow(
      long queryId,
      int stage,
      String node,
      String state,
      double startMs,
      double durationMs,
      long rows,
      long bytesSent,
      long memoryBytes,
      long spilledBytes) {}

  record OperatorRow(
      long queryId,
      int stage,
      int operatorId,
      int depth,
      String operator,
      @Nullable Long estimatedRows,
      long rows,
      long cacheBlocks,
      long replicaBlocks,
      long primaryBlocks,
      long skippedBlocks,
      long memoryBytes,
      long spilledBytes,
      @Nullable String findings) {}
}
