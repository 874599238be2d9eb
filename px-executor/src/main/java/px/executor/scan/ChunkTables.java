package px.executor.scan;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import px.catalog.Unsupported;
import px.executor.cache.Chunk;
import px.executor.cache.StoredColumn;
import px.executor.run.Execution;
import px.executor.run.KeyFilter;
import px.executor.run.PerSegment;
import px.executor.run.Producer;
import px.executor.run.Tables;
import px.plan.Plan;

/** Tables that exist only as chunks in memory. Segments take turns at them, on one thread. */
public final class ChunkTables implements Tables {
  private final Map<Integer, List<Map<String, Chunk>>> tables;

  /** By OID, each table's runs of rows, as chunks by column name. */
  public ChunkTables(Map<Integer, List<Map<String, Chunk>>> tables) {
    this.tables = tables;
  }

  @Override
  public Producer scan(Plan.Scan scan, List<KeyFilter> keyFilters, Execution execution) {
    var filter = new ScanFilter(scan, keyFilters, Set.of());
    return sinks -> {
      var scanners =
          new PerSegment<>(
              execution,
              segment -> new Scanner(filter, scan.outputs(), sinks.of(segment), execution));
      int turn = 0;
      for (Map<String, Chunk> run : Objects.requireNonNull(tables.get(scan.leaves().getFirst()))) {
        Scanner scanner = scanners.get(turn++ % execution.segments());
        StoredColumn[] columns =
            scan.fields().stream().map(field -> column(run, field)).toArray(StoredColumn[]::new);
        int[] all = {0, run.values().iterator().next().size()};
        if (scanner.bind(columns) && !scanner.scan(all)) {
          return;
        }
      }
    };
  }

  @Override
  public Producer query(Plan.ReplicaSql query, Execution execution) {
    throw new Unsupported("PostgreSQL does not have these tables");
  }

  private static Chunk column(Map<String, Chunk> run, Plan.Field field) {
    return Objects.requireNonNull(run.get(field.source()), field.source());
  }
}
