package px.executor.scan;

import static java.util.stream.Collectors.toSet;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import px.catalog.SqlError;
import px.catalog.SqlState;
import px.catalog.snapshot.Lease;
import px.executor.cache.BlockRows;
import px.executor.cache.Chunk;
import px.executor.cache.FieldKey;
import px.executor.cache.StoredColumn;
import px.executor.run.Execution;
import px.executor.run.Sink;
import px.plan.Column;
import px.plan.Plan;
import px.plan.ProcessReport.Counter;

/**
 * One segment's reading of blocks that the cache neither has nor may keep. It reads more at a time
 * while they turn out small, and holds no connection while it pushes their rows.
 */
final class DirectScan {
  private static final int FIRST_BLOCKS = 32;
  private static final int MOST_BLOCKS = 1024;
  private static final long BYTES_PER_READ = 4 << 20;

  private final Plan.Scan scan;
  private final List<FieldKey> keys;
  private final String condition;
  private final Leases leases;
  private final Sink sink;
  private final Execution execution;
  private Scanner scanner;
  private boolean deferring;
  private int blocksPerRead = FIRST_BLOCKS;

  /**
   * The outcome of asking one server for some blocks.
   *
   * @param read null if it shows none of them rightly
   * @param left those still to be read there
   * @param elsewhere those that only the primary shows rightly
   */
  @SuppressWarnings("ArrayRecordComponent")
  private record Outcome(BlockReader.@Nullable Read read, int[] left, int[] elsewhere) {}

  DirectScan(
      Plan.Scan scan,
      List<FieldKey> keys,
      ScanFilter filter,
      Leases leases,
      Sink sink,
      Execution execution) {
    this.scan = scan;
    this.keys = keys;
    this.condition = filter.toSql();
    this.leases = leases;
    this.sink = sink;
    this.execution = execution;
    this.scanner = new Scanner(filter, scan.outputs(), sink, execution);
  }

  /** Pushes the rows of ascending blocks, and tells whether more are wanted. */
  boolean run(BlockReader reader, int[] blocks, boolean onPrimary) {
    for (int from = 0; from < blocks.length; ) {
      execution.checkFailure();
      int[] some = Arrays.copyOfRange(blocks, from, Math.min(blocks.length, from + blocksPerRead));
      from += some.length;
      Outcome outcome = read(reader, some, onPrimary);
      if (!((outcome.read == null || push(reader, outcome.read))
          && run(reader, outcome.left, onPrimary)
          && run(reader, outcome.elsewhere, true))) {
        return false;
      }
    }
    return true;
  }

  private Outcome read(BlockReader reader, int[] blocks, boolean onPrimary) {
    try {
      return onPrimary
          ? leases.onPrimary(lease -> read(lease, reader, blocks))
          : leases.onLocal(lease -> read(lease, reader, blocks));
    } catch (SqlError e) {
      if (deferring
          || keys.stream().noneMatch(FieldKey::mayFail)
          || e.sqlState().equals(SqlState.OUT_OF_MEMORY)) {
        throw e;
      }
      startDeferring();
      return read(reader, blocks, onPrimary);
    }
  }

  private Outcome read(Lease lease, BlockReader reader, int[] blocks) {
    int[] here = reader.select(lease, blocks, true);
    int[] elsewhere = reader.select(lease, blocks, false);
    if (here.length == 0) {
      return new Outcome(null, here, elsewhere);
    }
    List<FieldKey> fields = keys.stream().filter(key -> !isDeferred(key)).distinct().toList();
    BlockReader.Read read = reader.read(lease, here, fields, condition);
    int done = read.rows().blocks().length;
    blocksPerRead = Math.clamp(done * BYTES_PER_READ / read.bytes(), 1, MOST_BLOCKS);
    execution
        .profile()
        .count(scan, lease.exact() ? Counter.PRIMARY_BLOCKS : Counter.REPLICA_BLOCKS, done);
    return new Outcome(read, Arrays.copyOfRange(here, done, here.length), elsewhere);
  }

  private void startDeferring() {
    deferring = true;
    Set<Column> computed =
        scan.fields().stream()
            .filter(Plan.Field::computed)
            .map(Plan.Field::column)
            .collect(toSet());
    scanner =
        new Scanner(new ScanFilter(scan, List.of(), computed), scan.outputs(), sink, execution);
  }

  private boolean isDeferred(FieldKey key) {
    return deferring && key.isComputed();
  }

  private boolean push(BlockReader reader, BlockReader.Read read) {
    BlockRows rows = read.rows();
    if (rows.size() == 0) {
      return true;
    }
    StoredColumn[] columns =
        keys.stream()
            .map(key ->
                isDeferred(key)
                    ? new DeferredColumn(key, read.ctids(), reader, leases)
                    : Chunk.of(Objects.requireNonNull(rows.columns().get(key)), rows.size()))
            .toArray(StoredColumn[]::new);
    return !scanner.bind(columns) || scanner.scan(new int[] {0, rows.size()});
  }
}
