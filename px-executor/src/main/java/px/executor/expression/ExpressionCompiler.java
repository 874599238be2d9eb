package px.executor.expression;

import java.util.List;
import java.util.function.LongConsumer;
import px.executor.run.Execution;
import px.executor.run.Replica;
import px.executor.zone.Zones;
import px.plan.Column;
import px.plan.Expr;
import px.plan.SessionSettings;

/**
 * Compiles expressions over batches of one layout. Any thread may use it; each thing that it makes
 * holds buffers, and so is for one thread.
 */
public final class ExpressionCompiler {
  private final List<Column> layout;
  private final Environment environment;

  /** The layout names the column in each channel. */
  public ExpressionCompiler(List<Column> layout, SessionSettings settings, Replica replica) {
    this(layout, settings, replica, _ -> {});
  }

  private ExpressionCompiler(
      List<Column> layout, SessionSettings settings, Replica replica, LongConsumer buffers) {
    this.layout = layout;
    this.environment =
        new Environment(settings, new Zones(settings, () -> replica), replica, buffers);
  }

  public static ExpressionCompiler of(List<Column> layout, Execution execution) {
    return new ExpressionCompiler(
        layout,
        execution.settings(),
        execution.services().replica(),
        execution.memory()::holdToTheEnd);
  }

  public Evaluator evaluator(Expr expr) {
    var scope = new Scope(environment, layout, true);
    Evaluator evaluator = scope.evaluator(expr);
    return batch -> evaluator.evaluate(scope.enter(batch));
  }

  /** Selects the rows for which the expression is true. */
  public Condition condition(Expr expr) {
    var scope = new Scope(environment, layout, true);
    Condition condition = scope.condition(expr, true);
    return (batch, rows) -> condition.select(scope.enter(batch), rows);
  }

  public Projection projection(List<? extends Expr> exprs) {
    return new Projection(new Scope(environment, layout, true), exprs);
  }
}
