package px.optimizer.bind;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import px.plan.Column;
import px.plan.Expr;
import px.plan.Plan;

/** Gathers expressions that an operator needs as columns, and computes each of them once. */
final class Projection {
  private final Binding binding;
  private final Plan input;
  private final Set<Column> inputs;
  private final Map<Column, Expr> assignments = new LinkedHashMap<>();
  private final Map<Expr, Column> computed = new HashMap<>();

  Projection(Binding binding, Plan input) {
    this.binding = binding;
    this.input = input;
    this.inputs = new LinkedHashSet<>(input.outputs());
  }

  /** One that also passes on all that its input has. */
  static Projection extending(Binding binding, Plan input) {
    Projection projection = new Projection(binding, input);
    projection.inputs.forEach(column -> projection.assignments.put(column, column));
    return projection;
  }

  static Plan only(Plan input, List<Column> columns) {
    return input.outputs().equals(columns)
        ? input
        : new Plan.Project(input, columns.stream().map(c -> new Plan.Assignment(c, c)).toList());
  }

  Column column(Expr value) {
    return column(value, OutputNames.describe(value));
  }

  Column column(Expr value, String name) {
    if (value instanceof Column column && inputs.contains(column)) {
      assignments.putIfAbsent(column, column);
      return column;
    }
    Column known = computed.get(value);
    return known != null ? known : copy(value, name);
  }

  /** A new column, even if another holds the same value. */
  Column copy(Expr value, String name) {
    Column column = binding.columns.create(name, value.type());
    assign(column, value);
    return column;
  }

  void assign(Column column, Expr value) {
    assignments.put(column, binding.constants.fold(value));
    computed.putIfAbsent(value, column);
  }

  Plan plan() {
    if (computed.isEmpty()) {
      return only(input, List.copyOf(assignments.keySet()));
    }
    return new Plan.Project(
        input,
        assignments.entrySet().stream()
            .map(entry -> new Plan.Assignment(entry.getKey(), entry.getValue()))
            .toList());
  }
}
