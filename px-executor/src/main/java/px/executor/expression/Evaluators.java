package px.executor.expression;

import java.util.List;
import px.catalog.SqlError;
import px.executor.kernel.Conversions;
import px.executor.kernel.Kernel;
import px.executor.kernel.Kernels;
import px.executor.kernel.NumericKernels;
import px.executor.kernel.Site;
import px.executor.vector.Batch;
import px.executor.vector.Constants;
import px.executor.vector.Vector;
import px.plan.Column;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.Kind;

/** Chooses the evaluator for each kind of node. */
final class Evaluators {
  /** The first row, for every row of a batch. */
  private static final int[] FIRST_ROW = new int[Batch.CAPACITY];

  private Evaluators() {}

  static Evaluator compile(Expr expr, Scope scope) {
    return switch (expr) {
      case Column column -> scope.evaluator(column);
      case Expr.Const constant -> constant(constant);
      case Expr.Call call -> call(call, scope);
      case Expr.Compare _, Expr.InList _, Expr.IsNull _ -> new TestEvaluator(expr, scope);
      case Expr.And(List<Expr> terms) -> new LogicEvaluator(terms, false, scope);
      case Expr.Or(List<Expr> terms) -> new LogicEvaluator(terms, true, scope);
      case Expr.Not(Expr operand) -> not(scope.evaluator(operand));
      case Expr.Case choice -> new CaseEvaluator(choice, scope);
      case Expr.Coalesce coalesce -> new CoalesceEvaluator(coalesce, scope);
      case Expr.Extreme extreme -> new ExtremeEvaluator(extreme, scope);
      case Expr.Relabel relabel -> relabel(relabel, scope);
      case Expr.Convert convert -> convert(convert, scope);
      case Expr.Variance variance ->
          new KernelEvaluator(
              variance, NumericKernels.variance(variance.sample(), variance.root()), true, scope);
      case Expr.Raise raise -> raise(raise);
      case Expr.Sql sql -> new SqlEvaluator(sql, scope);
      case Expr.Subquery _ -> throw new IllegalArgumentException("a subquery was left in " + expr);
    };
  }

  static Evaluator[] children(Expr expr, Scope scope) {
    return Exprs.children(expr).stream().map(scope::evaluator).toArray(Evaluator[]::new);
  }

  private static Evaluator constant(Expr.Const constant) {
    var repeated = new Vector(constant.type().kind());
    repeated.gather(Constants.toVector(constant), FIRST_ROW, Batch.CAPACITY);
    return _ -> repeated;
  }

  private static Evaluator call(Expr.Call call, Scope scope) {
    Environment environment = scope.environment();
    Kernel kernel = Kernels.find(new Site(call, environment.settings(), environment.zones()));
    return kernel == null
        ? new SqlEvaluator(SqlEvaluator.asSql(call), scope)
        : new KernelEvaluator(call, kernel, call.routine().strict(), scope);
  }

  private static Evaluator convert(Expr.Convert convert, Scope scope) {
    Environment environment = scope.environment();
    Kernel kernel = Conversions.find(convert, environment.settings(), environment.zones());
    return kernel == null
        ? new SqlEvaluator(SqlEvaluator.asSql(convert), scope)
        : new KernelEvaluator(convert, kernel, true, scope);
  }

  private static Evaluator not(Evaluator operand) {
    var out = new Vector(Kind.BOOL);
    return batch -> {
      int count = batch.size();
      out.slice(operand.evaluate(batch), 0, count);
      long[] words = out.words();
      for (int i = 0; i < count; i++) {
        words[i] ^= 1;
      }
      out.setBounds(0, 1);
      return out;
    };
  }

  private static Evaluator relabel(Expr.Relabel relabel, Scope scope) {
    if (!NativeExpressions.keepsForm(relabel)) {
      return new SqlEvaluator(SqlEvaluator.asSql(relabel), scope);
    }
    Evaluator operand = scope.evaluator(relabel.operand());
    if (relabel.type().kind() == relabel.operand().type().kind()) {
      return operand;
    }
    var out = new Vector(relabel.type().kind());
    return batch -> {
      out.slice(operand.evaluate(batch), 0, batch.size());
      return out;
    };
  }

  private static Evaluator raise(Expr.Raise raise) {
    return batch -> {
      if (batch.size() > 0) {
        throw new SqlError(raise.sqlState(), raise.message());
      }
      return new Vector(raise.type().kind(), 0);
    };
  }
}
