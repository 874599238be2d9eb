package px.optimizer.decorrelate;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import px.plan.AggregateCall;
import px.plan.Column;
import px.plan.Columns;
import px.plan.Expr;
import px.plan.Plan;
import px.plan.Plans;

/**
 * Gives aggregates their value over no rows where an outer join found no group: a count is then 0,
 * not NULL.
 */
final class EmptyGroups {
  private final List<AggregateCall> calls = new ArrayList<>();
  private final List<Plan.Assignment> repairs = new ArrayList<>();

  EmptyGroups(List<AggregateCall> original, Columns columns) {
    for (AggregateCall call : original) {
      String overNothing = valueOverNothing(call);
      if (overNothing == null) {
        calls.add(call);
      } else {
        Column found = columns.copyOf(call.output());
        calls.add(call.withOutput(found));
        Expr value =
            new Expr.Coalesce(
                List.of(found, new Expr.Const(found.type(), overNothing)), found.type());
        repairs.add(new Plan.Assignment(call.output(), value));
      }
    }
  }

  /** To compute beneath the outer join. */
  List<AggregateCall> calls() {
    return calls;
  }

  /** Adds the original calls' outputs above the outer join. */
  Plan restore(Plan joined) {
    return Plans.extend(joined, repairs);
  }

  private static @Nullable String valueOverNothing(AggregateCall call) {
    return switch (call.function()) {
      case COUNT, SUM_OF_COUNTS -> "0";
      case SUM, MIN, MAX, ANY_VALUE -> null;
      case MOMENTS -> throw new IllegalArgumentException("moments come after decorrelation");
      case OTHER ->
          switch (Objects.requireNonNull(call.routine()).name()) {
            case "count", "regr_count", "percent_rank" -> "0";
            case "rank", "dense_rank", "cume_dist" -> "1";
            default -> null;
          };
    };
  }
}
