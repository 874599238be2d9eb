package px.optimizer.analysis;

import java.util.List;
import px.plan.Column;
import px.plan.Plan;
import px.plan.Plans;
import px.plan.SortKey;
import px.plan.WindowCall;

/**
 * The order that a plan's rows have from a sort within it.
 *
 * @param plan the same plan, with the keys among its outputs
 * @param keys none if its rows have no order
 */
public record Ordering(Plan plan, List<SortKey> keys) {
  public static Ordering of(Plan plan) {
    return switch (plan) {
      case Plan.Sort sort -> new Ordering(plan, sort.keys());
      case Plan.Filter _, Plan.Project _, Plan.Limit _, Plan.Generate _ -> {
        Ordering below = of(Plans.inputs(plan).getFirst());
        if (below.keys.isEmpty()) {
          yield new Ordering(plan, List.of());
        }
        Plan rebuilt = Plans.withInputs(plan, List.of(below.plan));
        List<Column> columns = Plans.map(below.keys, SortKey::column);
        yield new Ordering(
            rebuilt instanceof Plan.Project p ? Projections.passing(p, columns) : rebuilt,
            below.keys);
      }
      default -> new Ordering(plan, List.of());
    };
  }

  /** Numbers the rows of each partition from 1 in this order. */
  public static Plan numbered(
      Plan input, List<Column> partition, List<SortKey> keys, Column number) {
    WindowCall call =
        new WindowCall.BuiltIn(
            number, WindowCall.Function.ROW_NUMBER, List.of(), WindowCall.Frame.DEFAULT);
    return new Plan.Window(input, partition, keys, List.of(call));
  }
}
