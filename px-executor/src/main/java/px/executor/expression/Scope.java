package px.executor.expression;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import px.executor.vector.Batch;
import px.executor.vector.LazyBatch;
import px.executor.vector.Selection;
import px.executor.vector.Vector;
import px.plan.Column;
import px.plan.Expr;
import px.plan.Exprs;

/**
 * Expressions that are evaluated over the same rows, and so can share results. What only some rows
 * reach (a CASE branch, a later term of AND) is compiled in a {@link #narrower} scope, which sees
 * those rows as a dense batch of their own. That is why no kernel needs a selection vector, and why
 * none fails on a row that a guard kept from it.
 */
final class Scope {
  private final Environment environment;
  private final List<Column> layout;
  private final boolean usesDictionaries;
  private final Map<Expr, Evaluator> evaluators = new HashMap<>();
  private @Nullable Selection selection;
  private long batches;

  Scope(Environment environment, List<Column> layout, boolean usesDictionaries) {
    this.environment = environment;
    this.layout = layout;
    this.usesDictionaries = usesDictionaries;
  }

  Environment environment() {
    return environment;
  }

  Scope narrower() {
    return new Scope(environment, layout, usesDictionaries);
  }

  /** Starts on a batch, which it returns. */
  Batch enter(Batch batch) {
    batches++;
    return batch;
  }

  /** Starts on some of a batch's rows, and returns them as a batch. */
  Batch enter(Batch batch, int[] rows, int count) {
    if (count == batch.size()) {
      return enter(batch);
    }
    if (selection == null) {
      selection = new Selection(LazyBatch.kindsOf(layout));
    }
    return enter(selection.of(batch, rows, count));
  }

  int channelOf(Column column) {
    int channel = layout.indexOf(column);
    if (channel < 0) {
      throw new IllegalArgumentException(column + " is not among " + layout);
    }
    return channel;
  }

  Evaluator evaluator(Expr expr) {
    if (expr instanceof Column column) {
      int channel = channelOf(column);
      return batch -> batch.vector(channel);
    }
    Evaluator known = evaluators.get(expr);
    if (known == null) {
      Column column = dictionaryCandidate(expr);
      known =
          new OncePerBatch(
              column == null
                  ? Evaluators.compile(expr, this)
                  : new DictionaryEvaluator(expr, column, this));
      evaluators.put(expr, known);
    }
    return known;
  }

  /**
   * Selects the rows in which a boolean has the wanted value, and so never those where it is NULL.
   */
  Condition condition(Expr expr, boolean wanted) {
    Column column = dictionaryCandidate(expr);
    return column == null
        ? Conditions.compile(expr, wanted, this)
        : new DictionaryCondition(expr, wanted, column, this);
  }

  /** The expression's only column, if that may come with a dictionary and there is work to save. */
  private @Nullable Column dictionaryCandidate(Expr expr) {
    if (!usesDictionaries || isTrivial(expr)) {
      return null;
    }
    Set<Column> columns = Exprs.columns(expr);
    Column only = columns.size() == 1 ? columns.iterator().next() : null;
    return only != null && only.type().kind().isBytes() ? only : null;
  }

  private static boolean isTrivial(Expr expr) {
    return switch (expr) {
      case Column _ -> true;
      case Expr.Relabel(Expr operand, _) -> isTrivial(operand);
      case Expr.IsNull(Expr operand) -> isTrivial(operand);
      case Expr.Not(Expr operand) -> isTrivial(operand);
      default -> false;
    };
  }

  private final class OncePerBatch implements Evaluator {
    private final Evaluator evaluator;
    private @Nullable Vector result;
    private long resultBatch;

    OncePerBatch(Evaluator evaluator) {
      this.evaluator = evaluator;
    }

    @Override
    public Vector evaluate(Batch batch) {
      if (result == null || resultBatch != batches) {
        result = evaluator.evaluate(batch);
        resultBatch = batches;
      }
      return result;
    }
  }
}
