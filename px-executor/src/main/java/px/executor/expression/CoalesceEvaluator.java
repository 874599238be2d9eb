package px.executor.expression;

import px.executor.vector.Batch;
import px.executor.vector.Vector;
import px.plan.Expr;

/** COALESCE: each operand is evaluated for the rows in which those before it are NULL. */
final class CoalesceEvaluator implements Evaluator {
  private final Scope[] scopes;
  private final Evaluator[] operands;
  private final Merger merger;
  private final int[] missing = new int[Batch.CAPACITY];

  CoalesceEvaluator(Expr.Coalesce coalesce, Scope scope) {
    scopes = new Scope[coalesce.operands().size()];
    operands = new Evaluator[scopes.length];
    merger = new Merger(coalesce.type().kind(), scopes.length);
    for (int i = 0; i < scopes.length; i++) {
      scopes[i] = scope.ofStep(i);
      operands[i] = scopes[i].evaluator(coalesce.operands().get(i));
    }
  }

  @Override
  public Vector evaluate(Batch batch) {
    merger.clear();
    int count = Rows.all(batch.size(), merger.rows(0));
    for (int i = 0; i < operands.length && count > 0; i++) {
      int[] rows = merger.rows(i);
      Vector values = operands[i].evaluate(scopes[i].enter(batch, rows, count));
      merger.put(i, values, count);
      if (i + 1 < operands.length) {
        count = Rows.whereNull(values, true, count, missing);
        Rows.resolve(rows, missing, count, merger.rows(i + 1));
      }
    }
    return merger.merge(batch.size());
  }
}
