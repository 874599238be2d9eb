package px.executor.expression;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import px.executor.run.Replica;
import px.executor.vector.Batch;
import px.executor.vector.Vector;
import px.plan.ClockWords;
import px.plan.Expr;
import px.plan.Exprs;

/** Has PostgreSQL evaluate a node, over arguments that the engine computes. */
final class SqlEvaluator implements Evaluator {
  private final Expr.Sql sql;
  private final Evaluator[] arguments;
  private final Replica replica;

  SqlEvaluator(Expr.Sql sql, Scope scope) {
    this.sql = sql;
    this.arguments = Evaluators.children(sql, scope);
    this.replica = scope.environment().replica();
  }

  /** A call by its function's name, or else a cast to the node's type. */
  static Expr.Sql asSql(Expr expr) {
    List<Expr> arguments = Exprs.children(expr);
    if (!(expr instanceof Expr.Call call)) {
      var cast = new Expr.Sql(List.of("", "::" + expr.type().sqlName()), arguments, expr.type());
      return expr instanceof Expr.Convert convert
          ? ClockWords.refusedIn(convert).orElse(cast)
          : cast;
    }
    int count = arguments.size();
    List<String> fragments = new ArrayList<>(Collections.nCopies(count + 1, ", "));
    fragments.set(count, ")");
    fragments.set(0, "pg_catalog.\"" + call.routine().name() + (count == 0 ? "\"()" : "\"("));
    if (call.routine().variadicArray()) {
      fragments.set(count - 1, fragments.get(count - 1) + "VARIADIC ");
    }
    return new Expr.Sql(fragments, arguments, call.type());
  }

  @Override
  public Vector evaluate(Batch batch) {
    List<Vector> values = Arrays.stream(arguments).map(each -> each.evaluate(batch)).toList();
    return replica.evaluate(sql, values, batch.size());
  }
}
