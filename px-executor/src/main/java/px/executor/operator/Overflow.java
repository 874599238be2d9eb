package px.executor.operator;

import px.executor.operator.aggregate.HashAggregate;
import px.executor.operator.window.Window;
import px.executor.rows.Spool;
import px.executor.run.Execution;
import px.executor.run.Producer;
import px.plan.Plan;

/**
 * An operator that needs a whole group in memory may find one too large after other groups, or
 * other nodes, have output their rows. The primary can take over only while the client has none of
 * them.
 */
public final class Overflow {
  private Overflow() {}

  /** The query's result, held back until it is complete if the plan has such an operator. */
  public static Producer guarded(Producer result, Execution execution) {
    if (execution.plan().query().nodes().stream().noneMatch(Overflow::isPossibleIn)) {
      return result;
    }
    return sinks -> {
      try (var spool = new Spool(execution, execution.plan().query().root())) {
        result.run(_ ->
            batch -> {
              synchronized (spool) {
                return spool.accept(batch);
              }
            });
        spool.finish();
        spool.sendTo(execution.checking(sinks.of(0)));
      }
    };
  }

  private static boolean isPossibleIn(Plan plan) {
    return switch (plan) {
      case Plan.Window window -> !Window.canSpill(window);
      case Plan.Aggregate aggregate -> !HashAggregate.streams(aggregate);
      default -> false;
    };
  }
}
