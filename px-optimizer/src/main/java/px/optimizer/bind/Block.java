package px.optimizer.bind;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import px.catalog.Unsupported;
import px.parser.tree.Query;
import px.plan.Column;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.Plan;
import px.plan.SortKey;
import px.plan.Type;

/**
 * The calls of one SELECT that need an operator of their own. Each stands in its expression as a
 * column, which that operator will define.
 */
final class Block {
  final Map<Aggregate, Column> aggregates = new LinkedHashMap<>();
  final Map<List<Expr>, Column> groupings = new LinkedHashMap<>();
  final Windows windows;

  private final Binding binding;
  private final List<Order> inputOrder;
  private Expr.@Nullable Call generator;
  private @Nullable Column generated;

  Block(Binding binding, List<Query.NamedWindow> namedWindows, List<SortKey> inputOrder) {
    this.binding = binding;
    this.inputOrder = inputOrder.stream().map(Order::of).toList();
    this.windows = new Windows(binding, namedWindows);
  }

  /** The order in which PostgreSQL would feed rows to aggregates: that of a sorted subquery. */
  List<Order> inputOrder() {
    return inputOrder;
  }

  Column aggregate(Aggregate call) {
    String inputs =
        call.arguments().stream().map(OutputNames::describe).collect(Collectors.joining(", "));
    String name = "%s(%s)".formatted(call.routine().name(), inputs.isEmpty() ? "*" : inputs);
    return aggregates.computeIfAbsent(call, _ -> binding.columns.create(name, call.type()));
  }

  Column grouping(List<Expr> keys) {
    return groupings.computeIfAbsent(keys, _ -> binding.columns.create("grouping", Type.INT4));
  }

  Column generate(Expr.Call call) {
    if (generated == null) {
      generator = call;
      generated = binding.columns.create(call.routine().name(), call.type());
    } else if (!call.equals(generator)) {
      throw new Unsupported("the select list has more than one set-returning function");
    }
    return generated;
  }

  Optional<Expr.Call> generator() {
    return Optional.ofNullable(generator);
  }

  boolean usesGenerated(Expr expr) {
    return generated != null && Exprs.columns(expr).contains(generated);
  }

  Plan planGenerator(Plan input, Expr.Call call) {
    return TableFunctions.generate(
        binding, input, call, List.of(Objects.requireNonNull(generated)), null);
  }
}
