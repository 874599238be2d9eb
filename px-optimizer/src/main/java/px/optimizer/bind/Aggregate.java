package px.optimizer.bind;

import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import px.plan.AggregateCall;
import px.plan.Column;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.Kind;
import px.plan.Routine;
import px.plan.SortKey;
import px.plan.Type;

/** A call of an aggregate whose inputs are still expressions. See {@link AggregateCall}. */
record Aggregate(
    Routine routine,
    Type type,
    List<Expr> arguments,
    boolean distinct,
    Expr filter,
    List<Order> order,
    boolean withinGroup,
    List<Expr.Const> directArguments) {

  /** Whether the order of its input shows in its result. */
  static boolean showsOrder(Routine routine) {
    return routine.name().contains("agg");
  }

  Stream<Expr> inputs() {
    return Stream.of(arguments.stream(), Stream.of(filter), order.stream().map(Order::value))
        .flatMap(inputs -> inputs);
  }

  AggregateCall.Function function() {
    return switch (routine.name()) {
      case "count" -> AggregateCall.Function.COUNT;
      // A sum of floats depends on their order, so one that states it cannot be split.
      case "sum" ->
          type.kind() == Kind.OPAQUE || (type.kind().isFloat() && !order.isEmpty())
              ? AggregateCall.Function.OTHER
              : AggregateCall.Function.SUM;
      case "min", "bool_and", "every" -> AggregateCall.Function.MIN;
      case "max", "bool_or" -> AggregateCall.Function.MAX;
      default -> AggregateCall.Function.OTHER;
    };
  }

  /**
   * Has the filter computed first, so that no input is evaluated for a row that it rejects.
   *
   * @param lift rewrites an input over the columns that the projection's input has
   */
  @Nullable Column projectFilter(Projection filters, UnaryOperator<Expr> lift) {
    return filter.equals(Exprs.TRUE) ? null : filters.column(lift.apply(filter), "filter");
  }

  AggregateCall project(
      Column output, @Nullable Column passes, Projection inputs, UnaryOperator<Expr> lift) {
    Function<Expr, Column> toColumn = input -> inputs.column(guard(lift.apply(input), passes));
    return new AggregateCall(
        output,
        function(),
        routine,
        arguments.stream().map(toColumn).toList(),
        distinct,
        passes == null ? null : inputs.column(passes),
        keys(toColumn),
        withinGroup,
        directArguments);
  }

  private List<SortKey> keys(Function<Expr, Column> toColumn) {
    if (withinGroup) {
      // These are arguments too, so even one that repeats must stay.
      return order.stream().map(key -> key.on(toColumn.apply(key.value()))).toList();
    }
    return function() == AggregateCall.Function.OTHER ? Order.keys(order, toColumn) : List.of();
  }

  private static Expr guard(Expr input, @Nullable Column passes) {
    boolean canFail =
        !ConstantFolder.isConstant(input)
            && Exprs.any(input, node -> !(node instanceof Column || node instanceof Expr.Relabel));
    return passes == null || !canFail
        ? input
        : new Expr.Case(
            List.of(new Expr.When(passes, input)), Exprs.nullOf(input.type()), input.type());
  }
}
