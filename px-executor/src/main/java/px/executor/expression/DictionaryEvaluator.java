package px.executor.expression;

import java.util.Arrays;
import px.catalog.SqlError;
import px.executor.vector.Batch;
import px.executor.vector.Vector;
import px.executor.vector.VectorBuilder;
import px.plan.Column;
import px.plan.Expr;
import px.plan.Exprs;

/**
 * A function of one column, computed once for each entry when the column has a dictionary. Byte
 * strings that result form a dictionary in turn, once every entry is known.
 */
final class DictionaryEvaluator implements Evaluator {
  private final DictionaryEntries entries;
  private final Evaluator evaluator;
  private final boolean mayComplete;
  private final int[] positions = new int[Batch.CAPACITY];
  private final Vector out;

  /** An entry's number is its position here plus one. */
  private final VectorBuilder results;

  private long rowsUntilCompleted;

  DictionaryEvaluator(Expr expr, Column column, Scope scope) {
    entries = new DictionaryEntries(column, scope);
    evaluator = entries.scope().evaluator(expr);
    mayComplete =
        expr.type().kind().isBytes()
            && !Exprs.any(expr, node -> node instanceof Expr.Sql || node instanceof Expr.Convert);
    out = new Vector(expr.type().kind());
    results = new VectorBuilder(expr.type().kind());
  }

  @Override
  public Vector evaluate(Batch batch) {
    Vector column = entries.column(batch);
    int count = batch.size();
    if (!column.heap().isDictionary()) {
      return evaluator.evaluate(entries.enter(column, count));
    }
    if (entries.switchTo(column.heap())) {
      results.clear();
      rowsUntilCompleted = mayComplete ? entries.numbers().length : Long.MAX_VALUE;
    }
    rowsUntilCompleted -= count;
    if (rowsUntilCompleted <= 0) {
      rowsUntilCompleted = Long.MAX_VALUE;
      complete();
    }
    long[] codes = entries.entriesOf(column, count);
    if (!lookUp(codes, count)) {
      learn(entries.unknownAmong(codes, count));
      lookUp(codes, count);
    }
    out.gather(results.vector(), positions, count);
    return out;
  }

  /** Tells whether all the entries were known. */
  private boolean lookUp(long[] codes, int count) {
    int[] numbers = entries.numbers();
    int signs = 0;
    for (int row = 0; row < count; row++) {
      int position = numbers[(int) codes[row]] - 1;
      positions[row] = position;
      signs |= position;
    }
    return signs >= 0;
  }

  private void learn(Batch unknown) {
    if (unknown.size() == 0) {
      return;
    }
    int first = results.size() + 1;
    results.append(evaluator.evaluate(unknown), unknown.size());
    Vector codes = unknown.vector(0);
    for (int i = 0; i < unknown.size(); i++) {
      entries.numbers()[codes.code(i)] = first + i;
    }
  }

  /**
   * Once there have been as many rows as entries, the remaining entries cost little in comparison.
   */
  private void complete() {
    int total = entries.numbers().length;
    long[] codes = new long[Math.min(total, Batch.CAPACITY)];
    try {
      for (int start = 0; start < total; start += codes.length) {
        int first = start;
        Arrays.setAll(codes, i -> first + i);
        learn(entries.unknownAmong(codes, Math.min(codes.length, total - start)));
      }
      results.vector().heap().asDictionary();
    } catch (SqlError _) {
      // The error counts only if a row holds that entry, and then it will come again.
    }
  }
}
