package px.executor.expression;

import java.util.Arrays;
import java.util.List;
import px.executor.vector.Batch;
import px.executor.vector.Vector;
import px.plan.Expr;
import px.plan.Kind;

/** The value of AND or OR. Each term is evaluated for the rows that are still undecided. */
final class LogicEvaluator implements Evaluator {
  private final Scope[] scopes;
  private final Evaluator[] terms;

  /** The value of a term that decides the whole: true for OR. */
  private final boolean decisive;

  private final int[] undecided = new int[Batch.CAPACITY];
  private final int[] decided = new int[Batch.CAPACITY];
  private final Vector out = new Vector(Kind.BOOL);

  LogicEvaluator(List<Expr> exprs, boolean decisive, Scope scope) {
    this.scopes = new Scope[exprs.size()];
    this.terms = new Evaluator[exprs.size()];
    this.decisive = decisive;
    for (int i = 0; i < terms.length; i++) {
      scopes[i] = scope.ofStep(i);
      terms[i] = scopes[i].evaluator(exprs.get(i));
    }
  }

  @Override
  public Vector evaluate(Batch batch) {
    int count = RowLists.all(batch.size(), undecided);
    long[] words = out.reset();
    Arrays.fill(words, 0, count, decisive ? 1 : 0);
    for (int i = 0; i < terms.length && count > 0; i++) {
      Vector term = terms[i].evaluate(scopes[i].enter(batch, undecided, count));
      markUnknown(term, count);
      count =
          RowLists.remove(
              undecided, count, decided, Conditions.where(term, decisive, count, decided));
    }
    for (int i = 0; i < count; i++) {
      words[undecided[i]] ^= 1;
    }
    if (out.nulls() != null) {
      boolean[] nulls = out.writableNulls();
      for (int row = 0; row < batch.size(); row++) {
        nulls[row] &= (words[row] != 0) != decisive;
      }
    }
    out.setBounds(0, 1);
    return out;
  }

  private void markUnknown(Vector term, int count) {
    boolean[] unknown = term.nulls();
    if (unknown != null) {
      boolean[] nulls = out.writableNulls();
      for (int i = 0; i < count; i++) {
        nulls[undecided[i]] |= unknown[i];
      }
    }
  }
}
