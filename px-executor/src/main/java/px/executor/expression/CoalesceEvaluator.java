package px.executor.expression;

import px.executor.vector.Batch;
import px.executor.vector.Vector;
import px.plan.Expr;

/** COALESCE: each operand is evaluated for the rows in which those before it are NULL. */
final class CoalesceEvaluator implements Evaluator {
  private final Scope[] scopes;
  private final Evaluator[] operands;
  private final Branches branches;
  private final int[] missing = new int[Batch.CAPACITY];

  CoalesceEvaluator(Expr.Coalesce coalesce, Scope scope) {
    scopes = new Scope[coalesce.operands().size()];
    operands = new Evaluator[scopes.length];
    branches = new Branches(coalesce.type().kind(), scopes.length);
    for (int i = 0; i < scopes.length; i++) {
      scopes[i] = scope.ofStep(i);
      operands[i] = scopes[i].evaluator(coalesce.operands().get(i));
    }
  }

  @Override
  public Vector evaluate(Batch batch) {
    branches.clear();
    int count = RowLists.all(batch.size(), branches.rows(0));
    for (int i = 0; i < operands.length && count > 0; i++) {
      int[] rows = branches.rows(i);
      Vector values = operands[i].evaluate(scopes[i].enter(batch, rows, count));
      branches.put(i, values, count);
      if (i + 1 < operands.length) {
        count = RowLists.whereNull(values, true, count, missing);
        RowLists.resolve(rows, missing, count, branches.rows(i + 1));
      }
    }
    return branches.merge(batch.size());
  }
}
