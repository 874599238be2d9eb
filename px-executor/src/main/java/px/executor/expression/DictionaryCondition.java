package px.executor.expression;

import px.executor.vector.Batch;
import px.executor.vector.Vector;
import px.plan.Column;
import px.plan.Expr;

/** A condition on one column, tested once for each entry when the column has a dictionary. */
final class DictionaryCondition implements Condition {
  // The high bit says that the entry is known, the low one that it passes.
  private static final int FAILS = 2;
  private static final int PASSES = 3;

  private final DictionaryEntries entries;
  private final Condition condition;

  DictionaryCondition(Expr expr, boolean wanted, Column column, Scope scope) {
    entries = new DictionaryEntries(column, scope);
    condition = entries.scope().condition(expr, wanted);
  }

  @Override
  public int select(Batch batch, int[] rows) {
    Vector column = entries.column(batch);
    int count = batch.size();
    if (!column.heap().isDictionary()) {
      return condition.select(entries.enter(column, count), rows);
    }
    boolean isNew = entries.switchTo(column.heap());
    long[] codes = entries.entriesOf(column, count);
    int kept = isNew ? -1 : lookUp(codes, entries.numbers(), count, rows);
    if (kept < 0) {
      learn(entries.unknownAmong(codes, count), rows);
      kept = lookUp(codes, entries.numbers(), count, rows);
    }
    return kept;
  }

  /** Negative if an entry is not known yet. */
  private static int lookUp(long[] codes, int[] verdicts, int count, int[] rows) {
    int known = FAILS;
    int kept = 0;
    for (int row = 0; row < count; row++) {
      int verdict = verdicts[(int) codes[row]];
      known &= verdict;
      rows[kept] = row;
      kept += verdict & 1;
    }
    return known == 0 ? -1 : kept;
  }

  private void learn(Batch unknown, int[] rows) {
    int passed = condition.select(unknown, rows);
    Vector codes = unknown.vector(0);
    int[] verdicts = entries.numbers();
    for (int i = 0; i < unknown.size(); i++) {
      verdicts[codes.code(i)] = FAILS;
    }
    for (int i = 0; i < passed; i++) {
      verdicts[codes.code(rows[i])] = PASSES;
    }
  }
}
