package px.executor.expression;

import java.util.List;
import px.executor.vector.Batch;
import px.executor.vector.Vector;
import px.plan.Column;
import px.plan.Expr;

/**
 * Turns a batch into one with a channel for each of some expressions, for one thread. A channel is
 * computed when it is asked for, and what several have in common is computed once.
 */
public final class Projection {
  private final Scope scope;
  private final Evaluator[] evaluators;

  /** For each plain column, its channel in the input; otherwise -1. */
  private final int[] sources;

  private final Batch output = new Output();
  private Batch input = Batch.of(List.of(), 0);

  Projection(Scope scope, List<? extends Expr> exprs) {
    this.scope = scope;
    this.evaluators = exprs.stream().map(scope::evaluator).toArray(Evaluator[]::new);
    this.sources =
        exprs.stream().mapToInt(e -> e instanceof Column c ? scope.channelOf(c) : -1).toArray();
  }

  /** Valid until the next call, and no longer than the input is. */
  public Batch apply(Batch batch) {
    input = scope.enter(batch);
    return output;
  }

  private final class Output implements Batch {
    @Override
    public int size() {
      return input.size();
    }

    @Override
    public int width() {
      return evaluators.length;
    }

    @Override
    public Vector vector(int channel) {
      return evaluators[channel].evaluate(input);
    }

    @Override
    public void gather(int channel, int[] rows, int count, Vector out) {
      if (sources[channel] >= 0) {
        input.gather(sources[channel], rows, count, out);
      } else {
        out.gather(vector(channel), rows, count);
      }
    }
  }
}
