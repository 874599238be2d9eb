package px.executor.expression;

import java.util.ArrayList;
import java.util.List;
import px.executor.vector.Batch;
import px.executor.vector.Vector;
import px.plan.Expr;
import px.plan.Exprs;

/** Chooses the condition for each kind of node. NOT is pushed down to the leaves. */
final class Conditions {
  private Conditions() {}

  static Condition compile(Expr expr, boolean wanted, Scope scope) {
    return switch (expr) {
      case Expr.Not(Expr operand) -> scope.condition(operand, !wanted);
      case Expr.And(List<Expr> terms) ->
          wanted ? all(terms, true, scope) : any(terms, false, scope);
      case Expr.Or(List<Expr> terms) -> wanted ? any(terms, true, scope) : all(terms, false, scope);
      case Expr.Compare compare -> Comparisons.condition(compare, wanted, scope);
      case Expr.InList in -> InListCondition.of(in, wanted, scope);
      case Expr.Coalesce(List<Expr> operands, _)
          when wanted && operands.size() == 2 && operands.getLast().equals(Exprs.FALSE) ->
          scope.condition(operands.getFirst(), true);
      case Expr.IsNull(Expr operand) -> {
        Evaluator value = scope.evaluator(operand);
        yield (batch, rows) ->
            RowLists.whereNull(value.evaluate(batch), wanted, batch.size(), rows);
      }
      default -> {
        Evaluator value = scope.evaluator(expr);
        yield (batch, rows) -> where(value.evaluate(batch), wanted, batch.size(), rows);
      }
    };
  }

  /** The rows of a boolean vector that hold the wanted value. */
  static int where(Vector booleans, boolean wanted, int count, int[] rows) {
    return RowLists.dropNulls(
        booleans, rows, RowLists.whereOdd(booleans.words(), wanted ? 0 : 1, count, rows));
  }

  private record Step(Scope scope, Condition condition) {}

  /** Each term sees only the rows that passed those before it. */
  private static Condition all(List<Expr> terms, boolean wanted, Scope scope) {
    List<Step> steps = new ArrayList<>();
    for (int next = 0; next < terms.size(); ) {
      Scope own = steps.isEmpty() ? scope : scope.ofStep(next);
      int bounds = wanted ? RangeCondition.leadingBounds(terms.subList(next, terms.size())) : 0;
      Condition condition =
          bounds > 1
              ? RangeCondition.within(terms.subList(next, next + bounds), own)
              : own.condition(terms.get(next), wanted);
      steps.add(new Step(own, condition));
      next += Math.max(bounds, 1);
    }
    Condition first = steps.getFirst().condition();
    Step[] later = steps.stream().skip(1).toArray(Step[]::new);
    int[] passed = new int[Batch.CAPACITY];
    return (batch, rows) -> {
      int count = first.select(batch, rows);
      for (int i = 0; i < later.length && count > 0; i++) {
        Step step = later[i];
        int kept = step.condition().select(step.scope().enter(batch, rows, count), passed);
        if (kept < count) {
          RowLists.resolve(rows, passed, kept, rows);
          count = kept;
        }
      }
      return count;
    };
  }

  /** Each term sees only the rows that failed those before it. */
  private static Condition any(List<Expr> terms, boolean wanted, Scope scope) {
    Step[] steps = new Step[terms.size()];
    for (int i = 0; i < steps.length; i++) {
      Scope own = scope.ofStep(i);
      steps[i] = new Step(own, own.condition(terms.get(i), wanted));
    }
    int[] failed = new int[Batch.CAPACITY];
    return (batch, rows) -> {
      int count = RowLists.all(batch.size(), failed);
      for (int i = 0; i < steps.length && count > 0; i++) {
        Step step = steps[i];
        int passed = step.condition().select(step.scope().enter(batch, failed, count), rows);
        count = RowLists.remove(failed, count, rows, passed);
      }
      return count == batch.size() ? 0 : RowLists.complement(failed, count, batch.size(), rows);
    };
  }
}
