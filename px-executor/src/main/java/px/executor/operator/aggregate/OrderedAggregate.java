package px.executor.operator.aggregate;

import java.util.List;
import org.jspecify.annotations.Nullable;
import px.executor.vector.Heap;
import px.executor.vector.Vector;
import px.executor.vector.VectorBuilder;
import px.plan.AggregateCall;
import px.plan.Expr;
import px.plan.Kind;
import px.plan.Routine;
import px.plan.value.ValueBuffer;

/** An aggregate that the engine computes from a group's values in order. */
@FunctionalInterface
interface OrderedAggregate {
  /**
   * Appends the result for rows {@code order[start..end)}: at least one, whose first values are not
   * NULL unless it {@link #takesNulls}.
   */
  void append(List<Vector> values, int[] order, int start, int end, VectorBuilder results);

  default boolean takesNulls() {
    return false;
  }

  /** Null if the call is left to PostgreSQL. */
  static @Nullable OrderedAggregate of(AggregateCall call) {
    Routine routine = call.routine();
    if (routine == null) {
      return null;
    }
    Kind result = call.output().type().kind();
    double fraction = fraction(call);
    boolean validFraction = fraction >= 0 && fraction <= 1;
    return switch (routine.name()) {
      case "string_agg" -> OrderedAggregate::join;
      case "array_agg" -> ArrayAggregate.of(call.arguments().getFirst().type());
      case "percentile_cont" ->
          validFraction && result == Kind.FLOAT8 ? continuous(fraction) : null;
      case "percentile_disc" -> validFraction ? discrete(fraction) : null;
      default -> null;
    };
  }

  /** What the results take beyond their rows: a string that many rows share is copied for each. */
  static long resultBytes(AggregateCall call, List<Vector> values, int count) {
    return call.withinGroup()
        ? 0
        : 2 * values.stream().mapToLong(strings -> strings.entryBytes(count)).sum();
  }

  /** The call's direct argument if that is one finite number, and otherwise NaN. */
  private static double fraction(AggregateCall call) {
    if (call.directArguments().size() != 1) {
      return Double.NaN;
    }
    Expr.Const argument = call.directArguments().getFirst();
    String text = argument.text();
    return text != null && argument.type().kind() == Kind.FLOAT8
        ? Double.parseDouble(text)
        : Double.NaN;
  }

  private static void join(
      List<Vector> values, int[] order, int start, int end, VectorBuilder results) {
    var text = new ValueBuffer();
    for (int at = start; at < end; at++) {
      if (at > start) {
        write(values.get(1), order[at], text);
      }
      write(values.get(0), order[at], text);
    }
    results.appendBytes(text.array(), 0, text.length());
  }

  private static void write(Vector strings, int row, ValueBuffer text) {
    if (!strings.isNull(row)) {
      Heap heap = strings.heap();
      text.put(heap.bytes(), heap.start(strings.code(row)), heap.end(strings.code(row)));
    }
  }

  private static OrderedAggregate continuous(double fraction) {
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

  private static OrderedAggregate discrete(double fraction) {
    return (values, order, start, end, results) -> {
      int position = Math.max(1, (int) Math.ceil(fraction * (end - start)));
      results.appendRow(values.getFirst(), order[start + position - 1]);
    };
  }
}
