package px.executor.replica;

import static java.util.stream.Collectors.joining;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import px.catalog.connect.Rows;
import px.catalog.connect.Sql;
import px.catalog.snapshot.Lease;
import px.catalog.snapshot.QuerySnapshot;
import px.catalog.snapshot.SnapshotReader;
import px.executor.run.Backlog;
import px.executor.run.BlockRange;
import px.executor.run.Execution;
import px.executor.run.Granules;
import px.executor.run.Producer;
import px.executor.run.Sink;
import px.executor.run.Sinks;
import px.executor.vector.Batch;
import px.plan.Column;
import px.plan.Plan;
import px.plan.Plans;
import px.plan.ProcessReport.Counter;
import px.plan.Type;

/**
 * Runs a {@link Plan.ReplicaSql}. The driver's blocks go to the nodes in unbroken pieces, since
 * PostgreSQL can scan only one {@code ctid} range at a time and no cache is at stake. The replica
 * computes the blocks that are settled there, and the primary the rest; the primary computes all if
 * a table that is read whole is not settled.
 */
public final class ReplicaQuery implements Producer {
  private static final int BYTES_PER_BATCH = 1 << 20;

  /** Statements for each segment, where starting one is cheap: it evens out their ends. */
  private static final int PIECES_PER_SEGMENT = 3;

  /** The server's own number of parallel workers, or none. */
  private static final String PLAN_FREELY =
      "SELECT set_config('max_parallel_workers_per_gather', CASE WHEN NOT ?::bool THEN '0' END,"
          + " true)";

  private final Plan.ReplicaSql query;
  private final SnapshotReader reader;
  private final ClientSettings settings;
  private final Execution execution;
  private final List<Type> types;

  public ReplicaQuery(
      Plan.ReplicaSql query, SnapshotReader reader, ClientSettings settings, Execution execution) {
    this.query = query;
    this.reader = reader;
    this.settings = settings;
    this.execution = execution;
    this.types = query.outputs().stream().map(Column::type).toList();
  }

  @Override
  public void run(Sinks sinks) {
    if (!query.isDivided()) {
      if (!standsBy(query, execution.services().granules())) {
        runWhole(sinks.of(0));
      }
      return;
    }

    Granules granules = execution.services().granules();
    int blocks = table(query.driver()).blocks();
    if (blocks == 0) {
      return;
    }
    if (!reader.versions(query.driver()).settled()) {
      reader.primary().close();
    }
    int most = Math.ceilDiv(Math.ceilDiv(blocks, granules.nodes()), granules.blocksPerGranule());
    if (query.wholeTables().isEmpty()) {
      int pieces = Math.min(most, PIECES_PER_SEGMENT * execution.segments());
      runPieces(pieces, new AnyNode(), sinks);
    } else {
      // Each statement reads the other tables again, so a join gets as few as keep the cores busy.
      int pieces = Math.min(most, execution.computeSegments());
      runPieces(pieces, null, sinks);
    }
  }

  /** Whether another node runs the statement. Different texts spread over the nodes. */
  public static boolean standsBy(Plan.ReplicaSql query, Granules granules) {
    return !query.isDivided()
        && Math.floorMod(query.fragments().hashCode(), granules.nodes()) != granules.node();
  }

  private void runWhole(Sink sink) {
    try (Lease lease = lease()) {
      Rows.list(
          lease.connection(),
          PLAN_FREELY,
          row -> row.getString(1),
          Boolean.toString(query.parallel()));
      count(lease, query.wholeTables().stream().mapToLong(oid -> table(oid).blocks()).sum());
      stream(lease, query.fragments().getFirst(), sink);
    } catch (SQLException e) {
      execution.checkFailure();
      throw ServerErrors.of(e, false);
    }
  }

  private void runPieces(int perNode, @Nullable AnyNode trade, Sinks sinks) {
    Granules granules = execution.services().granules();
    long blocks = table(query.driver()).blocks();
    int total = perNode * granules.nodes();
    List<BlockRange> pieces = new ArrayList<>();
    for (int i = granules.node() * perNode; i < (granules.node() + 1) * perNode; i++) {
      pieces.add(
          new BlockRange(
              query.driver(), (int) (blocks * i / total), (int) (blocks * (i + 1) / total)));
    }
    Backlog.Work<BlockRange> work =
        (segment, piece) ->
            piece.first() == piece.end() || runRange(piece.first(), piece.end(), sinks.of(segment));
    // Under a LIMIT the first piece is often enough, and the others would start for nothing.
    if (!Limits.mayStopEarly(query, execution) || work.run(0, pieces.removeFirst())) {
      new Backlog<>(pieces, trade).run(query, execution, execution.segments(), work);
    }
  }

  /** Every replica computes a range at the same cost. */
  private static final class AnyNode implements Backlog.Trade<BlockRange> {
    @Override
    public Optional<BlockRange> blocksOf(BlockRange piece) {
      return Optional.of(piece);
    }

    @Override
    public BlockRange pieceOf(BlockRange blocks) {
      return blocks;
    }

    @Override
    public long surchargeNanos() {
      return 0;
    }
  }

  private boolean runRange(int first, int end, Sink sink) {
    String ctid = Sql.identifier(query.driverAlias()) + ".ctid";
    int[] unsettled;
    try (Lease lease = lease()) {
      unsettled = lease.exact() ? new int[0] : lease.versions(query.driver()).unsettled(first, end);
      String condition = Ctids.range(ctid, first, end);
      if (unsettled.length > 0) {
        condition += " AND %s <> ALL (%s)".formatted(blockOf(ctid), blockArray(unsettled));
      }
      count(lease, (long) end - first - unsettled.length);
      if (unsettled.length < end - first && !stream(lease, withCondition(condition), sink)) {
        return false;
      }
    }
    if (unsettled.length == 0) {
      return true;
    }
    try (Lease lease = reader.primary()) {
      count(lease, unsettled.length);
      String rows = Ctids.rowsOf(table(query.driver()).sqlName(), unsettled);
      String condition = "%s = ANY (ARRAY(SELECT t.ctid FROM %s))".formatted(ctid, rows);
      return stream(lease, withCondition(condition), sink);
    }
  }

  /** A {@code tid}'s binary form starts with its block. */
  private static String blockOf(String ctid) {
    return "substr(tidsend(%s), 1, 4)".formatted(ctid);
  }

  private static String blockArray(int[] blocks) {
    return Arrays.stream(blocks)
        .mapToObj("'\\x%08x'"::formatted)
        .collect(joining(",", "ARRAY[", "]::bytea[]"));
  }

  private String withCondition(String condition) {
    return query.fragments().get(0) + "(" + condition + ")" + query.fragments().get(1);
  }

  /** On the replica, unless a table that is read whole differs there from the query's snapshot. */
  private Lease lease() {
    if (query.wholeTables().stream().allMatch(oid -> reader.versions(oid).settled())) {
      Lease local = reader.local();
      if (query.wholeTables().stream().allMatch(local::canReadWhole)) {
        return local;
      }
      local.close();
    }
    return reader.primary();
  }

  private boolean stream(Lease lease, String text, Sink sink) {
    String assertions =
        Plans.relations(query).stream()
            .map(oid -> " AND " + table(oid).assertion())
            .collect(joining());
    String select = CopyRows.columnsOf(text, types);
    String sql =
        select + " WHERE true" + assertions + reader.snapshot().names().assertionsFor(select);
    try (var rows =
        new CopyRows(
            lease.connection(),
            settings.prepare(lease.connection(), sql, types.size()),
            types,
            lease::cancel)) {
      long batchStart = 0;
      while (rows.next()) {
        rows.collect();
        if (rows.size() == Batch.CAPACITY || rows.bytesRead() - batchStart > BYTES_PER_BATCH) {
          batchStart = rows.bytesRead();
          if (!push(rows, sink)) {
            return false;
          }
        }
      }
      return rows.size() == 0 || push(rows, sink);
    } catch (SQLException e) {
      execution.checkFailure();
      throw ServerErrors.of(e, lease.exact());
    }
  }

  private boolean push(CopyRows rows, Sink sink) {
    execution.checkFailure();
    boolean more = sink.accept(Batch.of(rows.vectors(), rows.size()));
    rows.clear();
    return more;
  }

  private void count(Lease lease, long blocks) {
    execution
        .profile()
        .count(query, lease.exact() ? Counter.PRIMARY_BLOCKS : Counter.REPLICA_BLOCKS, blocks);
  }

  private QuerySnapshot.Table table(int oid) {
    return reader.snapshot().table(oid);
  }
}
