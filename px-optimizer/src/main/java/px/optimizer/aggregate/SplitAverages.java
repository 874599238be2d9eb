package px.optimizer.aggregate;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import px.optimizer.Planning;
import px.optimizer.analysis.BuiltIns;
import px.optimizer.analysis.Projections;
import px.plan.AggregateCall;
import px.plan.Column;
import px.plan.Expr;
import px.plan.Kind;
import px.plan.Plan;
import px.plan.Plans;
import px.plan.Routine;
import px.plan.Type;
import px.plan.WindowCall;

/**
 * {@code avg(x)} becomes {@code sum(x) / count(x)}, and the variance of an exact type a formula
 * over the count, the sum and the sum of squares. PostgreSQL keeps the same state and applies the
 * same division, so the digits agree, and sums can be added up across nodes.
 */
public final class SplitAverages {
  private final Planning planning;
  private final BuiltIns builtIns;
  private final Projections arguments;
  private final List<Plan.Assignment> results = new ArrayList<>();

  private SplitAverages(Planning planning) {
    this.planning = planning;
    this.builtIns = new BuiltIns(planning.environment().catalog());
    this.arguments = new Projections(planning.columns());
  }

  public static Plan apply(Plan root, Planning planning) {
    return Plans.rewrite(
        root,
        node ->
            switch (node) {
              case Plan.Aggregate aggregate -> new SplitAverages(planning).aggregate(aggregate);
              case Plan.Window window -> new SplitAverages(planning).window(window);
              default -> node;
            });
  }

  private Plan aggregate(Plan.Aggregate aggregate) {
    List<AggregateCall> calls = new ArrayList<>();
    aggregate.calls().forEach(call -> calls.addAll(split(call)));
    return Plans.extend(
        new Plan.Aggregate(
            arguments.over(aggregate.input()), aggregate.keys(), calls, aggregate.step()),
        results);
  }

  private Plan window(Plan.Window window) {
    List<WindowCall> calls = new ArrayList<>();
    for (WindowCall call : window.calls()) {
      if (call instanceof WindowCall.Aggregated(AggregateCall aggregate, WindowCall.Frame frame)) {
        split(aggregate).forEach(part -> calls.add(new WindowCall.Aggregated(part, frame)));
      } else {
        calls.add(call);
      }
    }
    return Plans.extend(
        new Plan.Window(arguments.over(window.input()), window.partition(), window.order(), calls),
        results);
  }

  private List<AggregateCall> split(AggregateCall call) {
    Routine routine = call.routine();
    if (call.function() != AggregateCall.Function.OTHER
        || routine == null
        || call.arguments().size() != 1
        || !call.order().isEmpty()) {
      return List.of(call);
    }
    Column value = call.arguments().getFirst();
    Kind kind = value.type().kind();
    boolean exact = kind.isInteger() || kind == Kind.NUMERIC;
    return switch (routine.name()) {
      case "avg" -> average(call, value);
      case "variance", "var_samp", "var_pop", "stddev", "stddev_samp", "stddev_pop" ->
          exact && !call.distinct() ? variance(call, value, routine.name()) : List.of(call);
      default -> List.of(call);
    };
  }

  private List<AggregateCall> average(AggregateCall call, Column value) {
    Type type = call.output().type();
    AggregateCall count = part(call, AggregateCall.Function.COUNT, Type.INT8, value);
    AggregateCall sum = part(call, AggregateCall.Function.SUM, sumType(value.type(), type), value);
    Expr quotient =
        type.kind() == Kind.NUMERIC
            ? builtIns.operator(numeric(sum.output()), "numeric_div", "/", numeric(count.output()))
            : builtIns.operator(
                type.kind() == Kind.INTERVAL ? sum.output() : withoutMinusZero(sum.output()),
                type.kind() == Kind.INTERVAL ? "interval_div" : "float8div",
                "/",
                builtIns.cast(count.output(), Type.FLOAT8));
    results.add(new Plan.Assignment(call.output(), quotient));
    return List.of(sum, count);
  }

  /** PostgreSQL's float average starts from zero, but its sum from the first value. */
  private Expr withoutMinusZero(Column sum) {
    return builtIns.operator(sum, "float8pl", "+", new Expr.Const(Type.FLOAT8, "0"));
  }

  private List<AggregateCall> variance(AggregateCall call, Column value, String name) {
    Column square =
        arguments.columnFor(builtIns.operator(numeric(value), "numeric_mul", "*", numeric(value)));
    AggregateCall count = part(call, AggregateCall.Function.COUNT, Type.INT8, value);
    AggregateCall sum =
        part(call, AggregateCall.Function.SUM, sumType(value.type(), Type.NUMERIC), value);
    AggregateCall squares = part(call, AggregateCall.Function.SUM, Type.NUMERIC, square);
    Expr formula =
        new Expr.Variance(
            count.output(),
            numeric(sum.output()),
            squares.output(),
            !name.endsWith("_pop"),
            name.startsWith("stddev"));
    results.add(new Plan.Assignment(call.output(), formula));
    return List.of(count, sum, squares);
  }

  /** That of PostgreSQL's own {@code sum} for integers, so that the two can be merged. */
  private static Type sumType(Type value, Type result) {
    return value.kind() == Kind.INT2 || value.kind() == Kind.INT4 ? Type.INT8 : result;
  }

  private AggregateCall part(
      AggregateCall whole, AggregateCall.Function function, Type type, Column argument) {
    Column output = planning.columns().create(function.name().toLowerCase(Locale.ROOT), type);
    return new AggregateCall(
        output,
        function,
        null,
        List.of(argument),
        whole.distinct(),
        whole.filter(),
        List.of(),
        false,
        List.of());
  }

  private Expr numeric(Column value) {
    return builtIns.cast(value, Type.NUMERIC);
  }
}
