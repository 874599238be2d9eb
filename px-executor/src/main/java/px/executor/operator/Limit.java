package px.executor.operator;

import com.google.common.math.LongMath;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import px.executor.run.Execution;
import px.executor.run.PerSegment;
import px.executor.run.Producer;
import px.executor.run.Sink;
import px.executor.run.Sinks;
import px.executor.vector.Batch;
import px.executor.vector.Selection;
import px.plan.Column;
import px.plan.Plan;

/** Passes on a range of the rows, in whatever order its segments bring them. */
final class Limit implements Producer {
  private final Plan.Limit plan;
  private final Producer input;
  private final Execution execution;
  private final AtomicLong seen = new AtomicLong();
  private final long end;

  Limit(Plan.Limit plan, Producer input, Execution execution) {
    this.plan = plan;
    this.input = input;
    this.execution = execution;
    this.end = LongMath.saturatedAdd(plan.offset(), plan.count());
  }

  @Override
  public void run(Sinks sinks) {
    input.run(new PerSegment<>(execution, segment -> limiting(sinks.of(segment)))::get);
  }

  private Sink limiting(Sink sink) {
    var selection = new Selection(Column.kinds(plan.outputs()));
    return batch -> {
      long first = seen.getAndAdd(batch.size());
      int from = Math.clamp(plan.offset() - first, 0, batch.size());
      int to = Math.clamp(end - first, from, batch.size());
      Batch wanted =
          to - from == batch.size()
              ? batch
              : selection.of(batch, IntStream.range(from, to).toArray(), to - from);
      return (from == to || sink.accept(wanted)) && first + batch.size() < end;
    };
  }
}
