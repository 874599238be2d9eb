package px.optimizer.aggregate;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import px.optimizer.Planning;
import px.optimizer.analysis.Projections;
import px.optimizer.analysis.TwoStages;
import px.plan.AggregateCall;
import px.plan.Column;
import px.plan.Expr;
import px.plan.Plan;
import px.plan.Plans;
import px.plan.Routine;
import px.plan.Type;

/**
 * {@code corr(y, x)}, and each other statistic of floats, becomes a formula over the moments of its
 * arguments. Those can be had in two stages, as in PostgreSQL's parallel plans. They have no SQL,
 * so this comes after the replicas have been given their part.
 */
public final class SplitStatistics {
  private SplitStatistics() {}

  public static Plan apply(Plan root, Planning planning) {
    return Plans.rewrite(
        root, node -> node instanceof Plan.Aggregate aggregate ? split(aggregate, planning) : node);
  }

  private static Plan split(Plan.Aggregate aggregate, Planning planning) {
    List<AggregateCall> calls = new ArrayList<>();
    List<Expr> results = new ArrayList<>(aggregate.keys());
    for (AggregateCall call : aggregate.calls()) {
      if (TwoStages.canSplit(call)) {
        calls.add(call);
        results.add(call.output());
        continue;
      }
      Column moments = planning.columns().create("moments", Type.BYTEA);
      Optional<Expr> formula = formula(call, moments, planning);
      if (formula.isEmpty()) {
        return aggregate;
      }
      calls.add(
          new AggregateCall(
              moments,
              AggregateCall.Function.MOMENTS,
              null,
              call.arguments(),
              false,
              call.filter(),
              List.of(),
              false,
              List.of()));
      results.add(formula.get());
    }
    return calls.equals(aggregate.calls())
        ? aggregate
        : Projections.assigning(
            new Plan.Aggregate(aggregate.input(), aggregate.keys(), calls, aggregate.step()),
            aggregate.outputs(),
            results);
  }

  private static Optional<Expr> formula(AggregateCall call, Column moments, Planning planning) {
    return Routine.ofMoments(call)
        .<Expr>map(routine -> new Expr.Call(routine, List.of(moments), call.output().type(), null))
        .filter(formula ->
            planning
                .environment()
                .capabilities()
                .evaluates(formula, planning.environment().settings()));
  }
}
