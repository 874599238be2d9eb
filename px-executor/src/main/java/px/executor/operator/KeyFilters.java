package px.executor.operator;

import java.util.List;
import java.util.stream.Stream;
import px.executor.run.KeyFilter;
import px.plan.Column;
import px.plan.JoinKind;
import px.plan.Plan;

/**
 * Carries a join's key filters down toward the scans. A row that a filter rejects can only yield
 * rows that the join would reject as well, since the column stays as it is or becomes NULL on the
 * way up.
 */
final class KeyFilters {
  private KeyFilters() {}

  /** The filters on a plan's outputs, restated on the columns of one of its inputs. */
  static List<KeyFilter> below(Plan plan, Plan input, List<KeyFilter> filters) {
    if (filters.isEmpty()) {
      return filters;
    }
    List<Column> available = input.outputs();
    return filters.stream()
        .flatMap(filter ->
            sources(plan, input, filter.column()).filter(available::contains).map(filter::on))
        .toList();
  }

  private static Stream<Column> sources(Plan plan, Plan input, Column column) {
    return switch (plan) {
      case Plan.Filter _, Plan.Generate _ -> Stream.of(column);
      case Plan.Project project ->
          project.assignments().get(project.outputs().indexOf(column)).value()
                  instanceof Column source
              ? Stream.of(source)
              : Stream.empty();
      case Plan.Join join -> Stream.concat(Stream.of(column), equalKeys(join, column));
      case Plan.Aggregate aggregate -> aggregate.keys().stream().filter(column::equals);
      case Plan.Window window -> window.partition().stream().filter(column::equals);
      case Plan.Append append -> Stream.of(input.outputs().get(append.outputs().indexOf(column)));
      default -> Stream.empty();
    };
  }

  private static Stream<Column> equalKeys(Plan.Join join, Column column) {
    // Whether IN is false or NULL depends on right rows that match nothing.
    if (join.kind() == JoinKind.NULL_AWARE_MARK) {
      return Stream.empty();
    }
    return join.keys().stream()
        .filter(key -> key.left().equals(column) || key.right().equals(column))
        .map(key -> key.left().equals(column) ? key.right() : key.left());
  }
}
