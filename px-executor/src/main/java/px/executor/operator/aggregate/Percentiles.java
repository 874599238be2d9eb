package px.executor.operator.aggregate;

import com.google.common.base.Splitter;
import com.google.common.primitives.Doubles;
import java.util.List;
import java.util.Objects;
import java.util.function.DoubleFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import px.executor.output.ValueWriter;
import px.executor.vector.VectorBuilder;
import px.plan.AggregateCall;
import px.plan.Expr;
import px.plan.Kind;

/** {@code percentile_cont} of floats and {@code percentile_disc}, for one fraction or an array. */
final class Percentiles {
  private Percentiles() {}

  /** The writer is that of an array's elements, if they have one. */
  static @Nullable OrderedAggregate continuous(AggregateCall call, @Nullable ValueWriter elements) {
    return kindOf(call) == Kind.FLOAT8 ? of(call, Percentiles::interpolated, elements) : null;
  }

  static @Nullable OrderedAggregate discrete(AggregateCall call, @Nullable ValueWriter elements) {
    return of(call, Percentiles::chosen, elements);
  }

  /** How many values a call gives for each group. */
  static long count(AggregateCall call) {
    List<Expr.Const> arguments = call.directArguments();
    return arguments.isEmpty() ? 1 : fractions(arguments.getFirst().text()).size();
  }

  private static @Nullable OrderedAggregate of(
      AggregateCall call, DoubleFunction<OrderedAggregate> at, @Nullable ValueWriter elements) {
    Expr.Const argument = call.directArguments().getFirst();
    List<Double> fractions = fractions(argument.text());
    if (fractions.isEmpty() || !fractions.stream().allMatch(f -> f >= 0 && f <= 1)) {
      return null;
    }
    List<OrderedAggregate> each = fractions.stream().map(at::apply).toList();
    if (argument.type().kind() == Kind.FLOAT8) {
      return each.getFirst();
    }
    return elements == null ? null : listed(each, kindOf(call), new ArrayAggregate(elements));
  }

  /** Of a number or of a plain array of them, with NaN for whatever is no number. */
  private static List<Double> fractions(@Nullable String text) {
    return text == null
        ? List.of()
        : Splitter.on(',')
            .splitToStream(text.replaceFirst("^\\{(.*)}$", "$1"))
            .map(number -> Objects.requireNonNullElse(Doubles.tryParse(number), Double.NaN))
            .toList();
  }

  private static Kind kindOf(AggregateCall call) {
    return call.order().getFirst().column().type().kind();
  }

  private static OrderedAggregate listed(
      List<OrderedAggregate> each, Kind kind, ArrayAggregate array) {
    int[] inOrder = IntStream.range(0, each.size()).toArray();
    var elements = new VectorBuilder(kind);
    return (values, order, start, end, results) -> {
      elements.clear();
      each.forEach(percentile -> percentile.append(values, order, start, end, elements));
      array.append(List.of(elements.vector()), inOrder, 0, inOrder.length, results);
    };
  }

  private static OrderedAggregate interpolated(double fraction) {
    return (values, order, start, end, results) -> {
      double position = fraction * (end - start - 1);
      int below = (int) Math.floor(position);
      int above = (int) Math.ceil(position);
      double low = values.getFirst().asDouble(order[start + below]);
      double high = values.getFirst().asDouble(order[start + above]);
      results.appendWord(
          Double.doubleToRawLongBits(
              below == above ? low : low + (position - below) * (high - low)));
    };
  }

  private static OrderedAggregate chosen(double fraction) {
    return (values, order, start, end, results) -> {
      int position = Math.max(1, (int) Math.ceil(fraction * (end - start)));
      results.appendRow(values.getFirst(), order[start + position - 1]);
    };
  }
}
