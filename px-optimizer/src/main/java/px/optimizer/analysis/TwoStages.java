package px.optimizer.analysis;

import java.util.ArrayList;
import java.util.List;
import px.plan.AggregateCall;
import px.plan.Column;
import px.plan.Columns;
import px.plan.Plan;

/** An aggregate split so that its first stage can run on any part of the rows. */
public record TwoStages(Plan.Aggregate partial, Plan.Aggregate last) {
  public static boolean canSplit(List<AggregateCall> calls) {
    return calls.stream().allMatch(TwoStages::canSplit);
  }

  public static boolean canSplit(AggregateCall call) {
    return call.function() != AggregateCall.Function.OTHER
        && !call.distinct()
        && call.order().isEmpty();
  }

  public static TwoStages of(Plan.Aggregate aggregate, Columns columns) {
    List<AggregateCall> first = new ArrayList<>();
    List<AggregateCall> second = new ArrayList<>();
    for (AggregateCall call : aggregate.calls()) {
      Column state = columns.copyOf(call.output());
      first.add(call.withOutput(state));
      second.add(call.merging(state));
    }
    Plan.Aggregate partial =
        new Plan.Aggregate(aggregate.input(), aggregate.keys(), first, Plan.Aggregate.Step.PARTIAL);
    return new TwoStages(
        partial, new Plan.Aggregate(partial, aggregate.keys(), second, Plan.Aggregate.Step.FINAL));
  }
}
