package px.optimizer.bind;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import px.catalog.Unsupported;
import px.parser.tree.Query;
import px.parser.tree.Window;
import px.plan.Column;
import px.plan.Expr;
import px.plan.Plan;
import px.plan.SortKey;
import px.plan.Type;
import px.plan.WindowCall;

/** The window functions of one SELECT. Those over the same partitions and order share a node. */
final class Windows {
  private record Layout(List<Expr> partition, List<Order> order) {}

  /** One call, which is either an aggregate or a built-in window function. */
  private record Call(
      Layout layout,
      Frame frame,
      @Nullable Aggregate aggregate,
      WindowCall.@Nullable Function function,
      List<Expr> arguments) {}

  private final Binding binding;
  private final List<Query.NamedWindow> named;
  private final Map<Call, Column> calls = new LinkedHashMap<>();

  Windows(Binding binding, List<Query.NamedWindow> named) {
    this.binding = binding;
    this.named = named;
  }

  boolean isEmpty() {
    return calls.isEmpty();
  }

  Column builtIn(
      ExpressionBinder binder, Window over, String name, List<Expr> arguments, Type type) {
    WindowCall.Function function = WindowCall.Function.valueOf(name.toUpperCase(Locale.ROOT));
    Window window = complete(over);
    Layout layout = layout(binder, window, true);
    Call call =
        new Call(layout, Frame.of(binder, window, layout.order()), null, function, arguments);
    return calls.computeIfAbsent(call, _ -> binding.columns.create(name, type));
  }

  Column aggregate(ExpressionBinder binder, Window over, Aggregate aggregate) {
    Window window = complete(over);
    boolean showsOrder = window.frame() != null || Aggregate.showsOrder(aggregate.routine());
    Layout layout = layout(binder, window, showsOrder);
    Call call =
        new Call(layout, Frame.of(binder, window, layout.order()), aggregate, null, List.of());
    return calls.computeIfAbsent(
        call, _ -> binding.columns.create(aggregate.routine().name(), aggregate.type()));
  }

  /** Every expression that the calls read. */
  Stream<Expr> inputs() {
    return calls.keySet().stream()
        .flatMap(call ->
            Stream.of(
                    call.layout().partition().stream(),
                    call.layout().order().stream().map(Order::value),
                    call.arguments().stream(),
                    Stream.ofNullable(call.aggregate()).flatMap(Aggregate::inputs))
                .flatMap(inputs -> inputs));
  }

  /** {@code lift} rewrites an expression over the columns that the input has. */
  Plan plan(Plan input, UnaryOperator<Expr> lift) {
    Plan plan = input;
    for (Layout layout : calls.keySet().stream().map(Call::layout).distinct().toList()) {
      plan = plan(plan, layout, lift);
    }
    return plan;
  }

  private Plan plan(Plan input, Layout layout, UnaryOperator<Expr> lift) {
    List<Call> own = calls.keySet().stream().filter(call -> call.layout().equals(layout)).toList();
    // The keys come first, as the limits of RANGE frames are computed from them.
    Projection first = Projection.extending(binding, input);
    Function<Expr, Column> toKey = value -> first.column(lift.apply(value));
    List<Column> partition = layout.partition().stream().map(toKey).distinct().toList();
    List<SortKey> order = Order.keys(layout.order(), toKey);
    Map<Call, @Nullable Column> filters = new HashMap<>();
    for (Call call : own) {
      Aggregate aggregate = call.aggregate();
      filters.put(call, aggregate == null ? null : aggregate.projectFilter(first, lift));
    }
    Projection inputs = Projection.extending(binding, first.plan());
    List<WindowCall> planned = new ArrayList<>();
    for (Call call : own) {
      Column output = Objects.requireNonNull(calls.get(call));
      WindowCall.Frame frame = call.frame().project(binding, inputs, order);
      Aggregate aggregate = call.aggregate();
      planned.add(
          aggregate != null
              ? new WindowCall.Aggregated(
                  aggregate.project(output, filters.get(call), inputs, lift), frame)
              : new WindowCall.BuiltIn(
                  output,
                  Objects.requireNonNull(call.function()),
                  call.arguments().stream().map(lift).map(inputs::column).toList(),
                  frame));
    }
    return new Plan.Window(inputs.plan(), partition, order, List.copyOf(planned));
  }

  /** The window with what it takes from the one that it names. */
  private Window complete(Window window) {
    Window result = window;
    for (Query.NamedWindow each : named.reversed()) {
      if (each.name().equals(result.base())) {
        Window base = each.window();
        result =
            new Window(
                base.base(),
                base.partitionBy(),
                result.orderBy().isEmpty() ? base.orderBy() : result.orderBy(),
                result.frame() == null ? base.frame() : result.frame());
      }
    }
    return result;
  }

  private static Layout layout(ExpressionBinder binder, Window window, boolean showsOrder) {
    if (showsOrder && window.orderBy().isEmpty() && !binder.block("").inputOrder().isEmpty()) {
      throw new Unsupported("a window relies on a subquery's order; give it an ORDER BY");
    }
    return new Layout(
        window.partitionBy().stream().map(binder::value).toList(),
        window.orderBy().stream()
            .map(item -> Order.of(binder, item, binder.value(item.expression())))
            .toList());
  }
}
