package px.executor.operator.window;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import px.executor.operator.aggregate.RangeAggregates;
import px.executor.rows.RowBuffer;
import px.executor.rows.Rows;
import px.executor.run.Execution;
import px.executor.run.Memory;
import px.executor.run.Sink;
import px.executor.vector.Batch;
import px.executor.vector.Vector;
import px.executor.vector.VectorBuilder;
import px.plan.Column;
import px.plan.Kind;
import px.plan.Plan;
import px.plan.WindowCall;

/**
 * Takes a window's sorted rows a slab at a time, and adds what can be known without the end of a
 * row's partition or of its peers: a column for each call, and then the row's {@link Position}. For
 * a running call that is its value over the rows up to this one, and {@link BackwardPass} makes the
 * result of it.
 */
final class ForwardPass implements Sink {
  /** The last columns of a row. */
  enum Position {
    ROW_NUMBER,
    RANK,
    DENSE_RANK;

    @SuppressWarnings("EnumOrdinal")
    long of(Batch batch, int row) {
      return batch.vector(batch.width() - POSITIONS + ordinal()).words()[row];
    }
  }

  private static final int POSITIONS = 3;
  private static final WindowCall.Frame SO_FAR =
      new WindowCall.Frame(
          WindowCall.Unit.ROWS,
          new WindowCall.Bound.Unbounded(),
          new WindowCall.Bound.Current(),
          WindowCall.Exclusion.NONE);

  private final Plan.Window plan;
  private final long reach;
  private final Execution execution;
  private final Memory.Reservation reservation;
  private final Sink sink;
  private final RowBuffer buffer;

  /** How many rows at the buffer's start have been sent, and stay for later ones to look at. */
  private int sent;

  private @Nullable Rows lastSent;

  ForwardPass(
      Plan.Window plan,
      long reach,
      Execution execution,
      Memory.Reservation reservation,
      Sink sink) {
    this.plan = plan;
    this.reach = reach;
    this.execution = execution;
    this.reservation = reservation;
    this.sink = sink;
    this.buffer = new RowBuffer(Column.kinds(plan.input().outputs()));
  }

  /** Of the rows that it sends. */
  static List<Kind> kinds(Plan.Window plan) {
    return Stream.concat(
            Column.kinds(plan.outputs()).stream(),
            Stream.generate(() -> Kind.INT8).limit(POSITIONS))
        .toList();
  }

  @Override
  public boolean accept(Batch batch) {
    buffer.append(batch);
    long bytes = Window.bytesNeeded(plan, buffer);
    // A slab has at least as many rows of its own as it repeats of others.
    if (buffer.size() <= sent + 3 * reach) {
      reservation.resize(bytes);
    } else if (!reservation.tryResizeForPart(bytes, 2)) {
      sendSlab((int) (buffer.size() - reach));
    }
    return true;
  }

  void finish() {
    if (buffer.size() > sent) {
      sendSlab(buffer.size());
    }
  }

  private void sendSlab(int end) {
    var all = SortedPartitions.of(plan, buffer.take(), execution.services().replica());
    SortedPartitions slab = all.slice(sent, end);
    Rows before = lastSent != null && all.partitions.start(sent) < sent ? lastSent : null;
    List<Vector> added = new ArrayList<>();
    for (WindowCall call : plan.calls()) {
      execution.checkFailure();
      added.add(
          Dependence.of(call) == Dependence.NEARBY
              ? Rows.slice(Window.compute(call, all, execution), sent, slab.size())
              : running(call, slab, before));
    }
    added.addAll(positions(slab, before, all.peers.start(sent) < sent));
    Rows rows = slab.rows.with(added);
    rows.sendTo(sink);
    lastSent = RowBuffer.copyOf(rows, rows.size() - 1);
    int keptFrom = (int) Math.max(0, end - Math.max(1, reach));
    all.rows.slice(keptFrom, all.size()).sendTo(buffer.appending());
    sent = end - keptFrom;
  }

  /** {@code before} is the row before the slab, if that is of the same partition as its first. */
  private Vector running(WindowCall call, SortedPartitions slab, @Nullable Rows before) {
    int continued = before == null ? 0 : slab.partitions.end(0);
    Vector earlier = before == null ? null : before.vector(plan.outputs().indexOf(call.output()));
    return switch (call) {
      case WindowCall.Aggregated(var aggregate, _) -> {
        Vector own = Window.compute(new WindowCall.Aggregated(aggregate, SO_FAR), slab, execution);
        yield earlier == null
            ? own
            : RangeAggregates.after(aggregate, earlier, continued, own, slab.size());
      }
      case WindowCall.BuiltIn builtIn ->
          switch (builtIn.function()) {
            case FIRST_VALUE -> {
              Vector values = slab.column(builtIn.arguments().getFirst());
              var firsts = new VectorBuilder(values.kind());
              for (int row = 0; row < slab.size(); row++) {
                if (earlier != null && row < continued) {
                  firsts.appendRow(earlier, 0);
                } else {
                  firsts.appendRow(values, slab.partitions.start(row));
                }
              }
              yield firsts.build();
            }
            case LAST_VALUE, NTILE -> slab.column(builtIn.arguments().getFirst());
            default -> new Vector(call.output().type().kind(), slab.size());
          };
    };
  }

  private static List<Vector> positions(
      SortedPartitions slab, @Nullable Rows before, boolean continuesPeers) {
    SortedPartitions.Runs partitions = slab.partitions;
    SortedPartitions.Runs peers = slab.peers;
    long rowsBefore = before == null ? 0 : Position.ROW_NUMBER.of(before, 0);
    long rankBefore = before == null ? 0 : Position.RANK.of(before, 0);
    long groupsBefore =
        before == null ? 0 : Position.DENSE_RANK.of(before, 0) - (continuesPeers ? 1 : 0);
    IntToLongFunction number =
        row -> row + 1L - partitions.start(row) + (partitions.of(row) == 0 ? rowsBefore : 0);
    IntToLongFunction rank =
        row ->
            continuesPeers && peers.of(row) == 0
                ? rankBefore
                : number.applyAsLong(peers.start(row));
    IntToLongFunction denseRank =
        row ->
            peers.of(row)
                + 1L
                - peers.of(partitions.start(row))
                + (partitions.of(row) == 0 ? groupsBefore : 0);
    return Stream.of(number, rank, denseRank)
        .map(value -> BuiltIns.words(Kind.INT8, slab.size(), value))
        .toList();
  }
}
