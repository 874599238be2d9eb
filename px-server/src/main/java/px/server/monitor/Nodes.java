package px.server.monitor;

import static java.util.stream.Collectors.groupingBy;

import com.google.common.base.CaseFormat;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import px.executor.cache.CacheSummary.CachedColumn;
import px.server.monitor.ViewRows.CacheRow;
import px.server.monitor.ViewRows.NodeRow;
import px.server.node.Node;
import px.server.node.NodeRegistry;
import px.server.node.ServerState;
import px.server.schedule.Scheduler;

/** The nodes and their caches. */
record Nodes(Scheduler scheduler) {
  List<NodeRow> rows() {
    return scheduler.registry().nodes().stream().map(this::row).toList();
  }

  private NodeRow row(Node node) {
    NodeRegistry registry = scheduler.registry();
    ServerState server = node.server();
    return new NodeRow(
        node.name(),
        server.host(),
        server.port(),
        server.slot().isEmpty() ? null : server.slot(),
        server.primary() ? "Primary" : "Replica",
        CaseFormat.UPPER_UNDERSCORE.to(CaseFormat.UPPER_CAMEL, node.state().name()),
        node.isAvailable() && !(server.primary() && registry.hasReplicas()),
        registry.lagBytes(node),
        scheduler.workersInUse(node),
        Math.round(node.status().cpu().busy() * 1000) / 10.0,
        node.cache().usedBytes(),
        node.status().heapBytes());
  }

  /** Columns are counted, not named: a computed one is a piece of somebody's query. */
  List<CacheRow> cache() {
    var rows = new ArrayList<CacheRow>();
    for (Node node : scheduler.registry().nodes()) {
      node.cache().columns().stream()
          .collect(
              groupingBy(
                  column -> Map.entry(column.database(), column.relation()),
                  LinkedHashMap::new,
                  Collectors.toList()))
          .forEach((table, columns) ->
              rows.add(
                  new CacheRow(
                      node.name(),
                      table.getKey(),
                      Integer.toUnsignedLong(table.getValue()),
                      columns.size(),
                      columns.stream().mapToLong(CachedColumn::blocks).max().orElse(0),
                      columns.stream().mapToLong(CachedColumn::bytes).sum())));
    }
    return rows;
  }
}
