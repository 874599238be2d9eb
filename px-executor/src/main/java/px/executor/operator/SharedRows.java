package px.executor.operator;

import java.util.List;
import px.executor.rows.Spool;
import px.executor.run.Execution;
import px.executor.run.PerSegment;
import px.executor.run.Producer;
import px.executor.run.Sinks;
import px.plan.Plan;

/** Rows that the first reader computes, while any others wait, and all then read. */
final class SharedRows implements Producer, AutoCloseable {
  private final Producer source;
  private final Execution execution;
  private final PerSegment<Spool> spools;
  private boolean computed;

  SharedRows(Plan definition, Producer source, Execution execution) {
    this.source = source;
    this.execution = execution;
    this.spools = new PerSegment<>(execution, _ -> new Spool(execution, definition));
  }

  synchronized void compute() {
    execution.checkFailure();
    if (!computed) {
      computed = true;
      // A failure must be the query's before the lock is free, or a waiting reader would see too
      // few rows.
      execution.parallel(1, _ -> source.run(spools::get));
      spools.all().forEach(Spool::finish);
    }
  }

  @Override
  public void run(Sinks sinks) {
    compute();
    List<Spool> all = spools.all();
    execution.share(
        all.size(),
        (segment, piece) -> all.get(piece).sendTo(execution.checking(sinks.of(segment))));
  }

  @Override
  public void close() {
    spools.all().forEach(Spool::close);
  }
}
