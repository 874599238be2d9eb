package px.optimizer.bind;

import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import px.parser.tree.FromItem;
import px.plan.Plan;
import px.plan.SortKey;

/**
 * A bound FROM clause, or one item of it.
 *
 * @param sources of one item, the last has the item's columns
 * @param plan to be made once, after every use of its columns has been bound
 * @param order of a subquery, view or WITH query that stands alone
 */
record From(List<Source> sources, List<TableScan> tables, Supplier<Plan> plan, Order order) {
  /** An order that the rows are in, or if not {@code sorted}, that they have lost. */
  record Order(List<SortKey> keys, boolean sorted) {
    static final Order NONE = new Order(List.of(), true);
  }

  static From of(Source source, Plan plan, Order order) {
    return new From(List.of(source), List.of(), () -> plan, order);
  }

  static From of(Result result, FromItem.@Nullable Alias alias) {
    Source source =
        Source.named("", "", Source.items(result.names(), result.columns()), false, alias);
    return of(source, result.plan(), new Order(result.order(), true));
  }

  /** What a SELECT without FROM reads. */
  static Plan oneRow() {
    return new Plan.Values(List.of(List.of()), List.of());
  }

  List<Source.Item> items() {
    return sources.getLast().items();
  }
}
