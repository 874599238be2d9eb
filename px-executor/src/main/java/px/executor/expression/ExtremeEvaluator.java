package px.executor.expression;

import px.executor.vector.Batch;
import px.executor.vector.Values;
import px.executor.vector.Vector;
import px.executor.vector.VectorBuilder;
import px.plan.Expr;

/** GREATEST and LEAST, which pass over NULLs and keep the first of equal values. */
final class ExtremeEvaluator implements Evaluator {
  private final Evaluator[] operands;
  private final Vector[] values;
  private final int direction;
  private final VectorBuilder out;

  ExtremeEvaluator(Expr.Extreme extreme, Scope scope) {
    operands = Evaluators.children(extreme, scope);
    values = new Vector[operands.length];
    direction = extreme.greatest() ? 1 : -1;
    out = new VectorBuilder(extreme.type().kind());
  }

  @Override
  public Vector evaluate(Batch batch) {
    for (int i = 0; i < operands.length; i++) {
      values[i] = operands[i].evaluate(batch);
    }
    out.clear();
    for (int row = 0; row < batch.size(); row++) {
      Vector best = values[0];
      for (int i = 1; i < values.length; i++) {
        Vector next = values[i];
        if (best.isNull(row)
            || (!next.isNull(row)
                && Integer.signum(Values.compare(next, row, best, row)) == direction)) {
          best = next;
        }
      }
      out.appendRow(best, row);
    }
    return out.vector();
  }
}
