package px.executor.operator.window;

import static px.executor.operator.window.ForwardPass.Position.DENSE_RANK;
import static px.executor.operator.window.ForwardPass.Position.RANK;
import static px.executor.operator.window.ForwardPass.Position.ROW_NUMBER;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;
import px.executor.rows.RowBuffer;
import px.executor.rows.Rows;
import px.executor.run.Sink;
import px.executor.vector.Batch;
import px.executor.vector.Vector;
import px.plan.Kind;
import px.plan.Plan;
import px.plan.WindowCall;

/**
 * Takes the batches of {@link ForwardPass} from the last to the first, and outputs the window's
 * rows. Going that way it has always met a row's last peer and its partition's last row, whose
 * running values are those of frames that end there.
 */
final class BackwardPass implements Sink {
  private final Plan.Window plan;
  private final Sink sink;
  private final RowBuffer buffer;
  private final int[] lastPeer = new int[Batch.CAPACITY];
  private final int[] lastOfPartition = new int[Batch.CAPACITY];

  /** The row after this batch, its last peer, and the last row of its partition. */
  private @Nullable Rows following;

  BackwardPass(Plan.Window plan, Sink sink) {
    this.plan = plan;
    this.sink = sink;
    this.buffer = new RowBuffer(ForwardPass.kinds(plan));
  }

  @Override
  public boolean accept(Batch batch) {
    int size = batch.size();
    buffer.append(batch);
    if (following != null) {
      buffer.append(following);
    }
    Rows rows = buffer.take();
    int peer = size + 1;
    int last = size + 2;
    for (int row = size - 1; row >= 0; row--) {
      if (row + 1 == rows.size() || ROW_NUMBER.of(rows, row + 1) == 1) {
        peer = row;
        last = row;
      } else if (RANK.of(rows, row + 1) != RANK.of(rows, row)) {
        peer = row;
      }
      lastPeer[row] = peer;
      lastOfPartition[row] = last;
    }
    following = rows.pick(new int[] {0, peer, last}, 3);

    List<Vector> columns =
        new ArrayList<>(rows.columns().subList(0, plan.input().outputs().size()));
    for (WindowCall call : plan.calls()) {
      Vector known = rows.vector(columns.size());
      columns.add(
          Dependence.of(call) == Dependence.NEARBY ? known : result(call, known, rows, size));
    }
    return sink.accept(Batch.of(columns, size));
  }

  private Vector result(WindowCall call, Vector running, Rows rows, int size) {
    if (!(call instanceof WindowCall.BuiltIn builtIn)) {
      return atFrameEnd(call, running, size);
    }
    Kind kind = call.output().type().kind();
    IntToLongFunction count = row -> ROW_NUMBER.of(rows, lastOfPartition[row]);
    return switch (builtIn.function()) {
      case ROW_NUMBER -> BuiltIns.words(kind, size, row -> ROW_NUMBER.of(rows, row));
      case RANK -> BuiltIns.words(kind, size, row -> RANK.of(rows, row));
      case DENSE_RANK -> BuiltIns.words(kind, size, row -> DENSE_RANK.of(rows, row));
      case PERCENT_RANK ->
          BuiltIns.fractions(
              size, row -> (RANK.of(rows, row) - 1.0) / Math.max(1, count.applyAsLong(row) - 1));
      case CUME_DIST ->
          BuiltIns.fractions(
              size, row -> (double) ROW_NUMBER.of(rows, lastPeer[row]) / count.applyAsLong(row));
      case NTILE ->
          BuiltIns.words(
              kind,
              size,
              row ->
                  BuiltIns.tile(
                      ROW_NUMBER.of(rows, row) - 1, count.applyAsLong(row), running.words()[row]));
      default -> atFrameEnd(call, running, size);
    };
  }

  private Vector atFrameEnd(WindowCall call, Vector running, int size) {
    WindowCall.Frame frame = Dependence.frameOf(call);
    if (frame.end() instanceof WindowCall.Bound.Unbounded) {
      return Rows.pick(running, lastOfPartition, size);
    }
    return frame.unit() == WindowCall.Unit.ROWS ? running : Rows.pick(running, lastPeer, size);
  }
}
