package px.executor.expression;

import java.util.Arrays;
import px.executor.vector.Batch;
import px.executor.vector.Vector;
import px.plan.Comparison;
import px.plan.Expr;
import px.plan.Kind;

/** The value of a comparison, an IN list or IS NULL, from the rows that its condition selects. */
final class TestEvaluator implements Evaluator {
  private final Condition condition;

  /** Those whose NULL makes it NULL. Their scope has their values already. */
  private final Evaluator[] strictOperands;

  private final boolean neverFalse;
  private final int[] rows = new int[Batch.CAPACITY];
  private final Vector out = new Vector(Kind.BOOL);

  TestEvaluator(Expr test, Scope scope) {
    this.condition = Conditions.compile(test, true, scope);
    this.strictOperands = isStrict(test) ? Evaluators.children(test, scope) : new Evaluator[0];
    this.neverFalse = test instanceof Expr.InList in && InListCondition.hasNull(in);
  }

  private static boolean isStrict(Expr test) {
    return switch (test) {
      case Expr.Compare(Comparison operator, _, _) ->
          operator != Comparison.DISTINCT && operator != Comparison.NOT_DISTINCT;
      case Expr.InList in -> !in.constants().isEmpty();
      default -> false;
    };
  }

  @Override
  public Vector evaluate(Batch batch) {
    int count = batch.size();
    int selected = condition.select(batch, rows);
    long[] words = out.reset();
    Arrays.fill(words, 0, count, 0);
    for (int i = 0; i < selected; i++) {
      words[rows[i]] = 1;
    }
    for (Evaluator operand : strictOperands) {
      out.addNulls(operand.evaluate(batch), count);
    }
    if (neverFalse) {
      boolean[] nulls = out.writableNulls();
      for (int row = 0; row < count; row++) {
        nulls[row] = words[row] == 0;
      }
    }
    out.setBounds(0, 1);
    return out;
  }
}
