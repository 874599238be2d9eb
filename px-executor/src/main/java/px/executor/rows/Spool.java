package px.executor.rows;

import java.util.ArrayList;
import java.util.List;
import px.executor.run.Execution;
import px.executor.run.Memory;
import px.executor.run.Sink;
import px.executor.vector.Batch;
import px.plan.Column;
import px.plan.Kind;
import px.plan.Plan;

/** Rows to be read again, any number of times and by many threads, in the order they came. */
public final class Spool implements Sink, AutoCloseable {
  private final RowBuffer buffer;
  private final Memory.Reservation reservation;
  private final SpillFile file;
  private final List<SpillFile.Chunk> spilled = new ArrayList<>();
  private Rows kept;

  public Spool(Execution execution, Plan owner) {
    List<Kind> kinds = Column.kinds(owner.outputs());
    this.buffer = new RowBuffer(kinds);
    this.reservation = execution.memory().reserve();
    this.file = new SpillFile(execution, owner, kinds);
    this.kept = buffer.take();
  }

  @Override
  public boolean accept(Batch batch) {
    buffer.append(batch);
    if (!reservation.tryResize(buffer.retainedBytes())) {
      buffer.take().sendTo(file.appendingTo(spilled));
      reservation.resize(0);
    }
    return true;
  }

  public void finish() {
    kept = buffer.take();
  }

  public boolean sendTo(Sink sink) {
    return file.sendTo(spilled, sink) && kept.sendTo(sink);
  }

  @Override
  public void close() {
    reservation.close();
    file.close();
  }
}
