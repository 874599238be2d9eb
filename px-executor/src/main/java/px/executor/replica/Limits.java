package px.executor.replica;

import px.executor.run.Execution;
import px.plan.Plan;
import px.plan.Plans;

/** Tells a source of rows whether a LIMIT may need only its first few. */
public final class Limits {
  private static final long FEW_ROWS = 10_000;

  private Limits() {}

  public static boolean mayStopEarly(Plan source, Execution execution) {
    return execution.plan().query().nodes().stream()
        .anyMatch(node ->
            node instanceof Plan.Limit limit
                && limit.count() <= FEW_ROWS
                && streams(source, limit));
  }

  @SuppressWarnings("ReferenceEquality") // A plan node is known by its identity.
  private static boolean streams(Plan source, Plan through) {
    return through == source
        || switch (through) {
          case Plan.Join join -> streams(source, join.left());
          case Plan.Sort _, Plan.Aggregate _, Plan.Window _ -> false;
          default -> Plans.inputs(through).stream().anyMatch(input -> streams(source, input));
        };
  }
}
