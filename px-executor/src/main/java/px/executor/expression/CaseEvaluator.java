package px.executor.expression;

import px.executor.vector.Batch;
import px.executor.vector.Vector;
import px.plan.Expr;

/** CASE: each condition sees the rows that are left, and each result those that chose it. */
final class CaseEvaluator implements Evaluator {
  private final Scope[] conditionScopes;
  private final Condition[] conditions;

  // One more of these than of conditions, for ELSE.
  private final Scope[] resultScopes;
  private final Evaluator[] results;

  private final Branches branches;
  private final int[] left = new int[Batch.CAPACITY];
  private final int[] chosen = new int[Batch.CAPACITY];

  CaseEvaluator(Expr.Case choice, Scope scope) {
    int whens = choice.whens().size();
    conditionScopes = new Scope[whens];
    conditions = new Condition[whens];
    resultScopes = new Scope[whens + 1];
    results = new Evaluator[whens + 1];
    branches = new Branches(choice.type().kind(), whens + 1);
    for (int i = 0; i < whens; i++) {
      conditionScopes[i] = scope.ofStep(i);
      conditions[i] = conditionScopes[i].condition(choice.whens().get(i).condition(), true);
    }
    for (int i = 0; i <= whens; i++) {
      resultScopes[i] = scope.ofStep(i + 1);
      results[i] =
          resultScopes[i].evaluator(
              i < whens ? choice.whens().get(i).result() : choice.otherwise());
    }
  }

  @Override
  public Vector evaluate(Batch batch) {
    branches.clear();
    int count = RowLists.all(batch.size(), left);
    for (int i = 0; i < results.length && count > 0; i++) {
      int taken =
          i < conditions.length
              ? conditions[i].select(conditionScopes[i].enter(batch, left, count), chosen)
              : RowLists.all(count, chosen);
      if (taken > 0) {
        int[] rows = branches.rows(i);
        RowLists.resolve(left, chosen, taken, rows);
        branches.put(i, results[i].evaluate(resultScopes[i].enter(batch, rows, taken)), taken);
        count = taken == count ? 0 : RowLists.remove(left, count, chosen, taken);
      }
    }
    return branches.merge(batch.size());
  }
}
