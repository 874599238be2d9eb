package px.executor.expression;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import px.executor.vector.Batch;
import px.executor.vector.Selection;
import px.executor.vector.Vector;
import px.plan.Column;
import px.plan.Expr;
import px.plan.Exprs;

/**
 * Expressions that are evaluated over the same rows, and so can share results. What only some rows
 * reach (a CASE branch, a later term of AND) is compiled in the scope {@link #ofStep of a step},
 * which sees those rows as a dense batch of their own. That is why no kernel needs a selection
 * vector, and why none fails on a row that a guard kept from it.
 */
final class Scope {
  private final Environment environment;
  private final List<Column> layout;
  private final boolean usesDictionaries;
  private final Map<Expr, OncePerBatch> evaluators = new HashMap<>();
  private @Nullable Scope wider;
  private boolean seesAllRows;
  private int[] rowsOfWider = new int[0];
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

  /** The scope of one of several steps, of which the first sees all rows and later ones fewer. */
  Scope ofStep(int step) {
    var scope = new Scope(environment, layout, usesDictionaries);
    scope.wider = this;
    scope.seesAllRows = step == 0;
    return scope;
  }

  /** Starts on a batch, which it returns. */
  Batch enter(Batch batch) {
    batches++;
    return batch;
  }

  /** Starts on some of the wider scope's rows, in ascending order, and returns them as a batch. */
  Batch enter(Batch batch, int[] rows, int count) {
    rowsOfWider = rows;
    if (count == batch.size()) {
      return enter(batch);
    }
    if (selection == null) {
      selection = new Selection(Column.kinds(layout));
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
    if (wider != null && seesAllRows) {
      return wider.evaluator(expr);
    }
    if (expr instanceof Column column) {
      int channel = channelOf(column);
      return batch -> batch.vector(channel);
    }
    OncePerBatch known = evaluators.get(expr);
    if (known == null) {
      Column column = dictionaryCandidate(expr);
      known =
          new OncePerBatch(
              column == null
                  ? Evaluators.compile(expr, this)
                  : new DictionaryEvaluator(expr, column, this),
              wider == null || expr instanceof Expr.Const ? null : wider.evaluators.get(expr));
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

  /** Keeps a result for the batch, and takes it from the wider scope if that has it already. */
  private final class OncePerBatch implements Evaluator {
    private final Evaluator evaluator;
    private final @Nullable OncePerBatch ofWider;
    private @Nullable Vector gathered;
    private @Nullable Vector result;
    private long resultBatch;
    private long accounted;

    OncePerBatch(Evaluator evaluator, @Nullable OncePerBatch ofWider) {
      this.evaluator = evaluator;
      this.ofWider = ofWider;
    }

    @Nullable Vector current() {
      return resultBatch == batches ? result : null;
    }

    @Override
    public Vector evaluate(Batch batch) {
      if (result == null || resultBatch != batches) {
        Vector all = ofWider == null ? null : ofWider.current();
        result = all == null ? evaluator.evaluate(batch) : narrow(all, batch.size());
        resultBatch = batches;
        accounted = environment.account(result, accounted);
      }
      return result;
    }

    private Vector narrow(Vector all, int count) {
      if (gathered == null) {
        gathered = new Vector(all.kind());
      }
      gathered.gather(all, rowsOfWider, count);
      return gathered;
    }
  }
}
