package px.executor.operator.aggregate;

import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import px.executor.output.ValueWriter;
import px.executor.vector.Heap;
import px.executor.vector.Values;
import px.executor.vector.Vector;
import px.executor.vector.VectorBuilder;
import px.plan.AggregateCall;
import px.plan.Column;
import px.plan.Routine;
import px.plan.SessionSettings;
import px.plan.Type;
import px.plan.value.ValueBuffer;
import px.plan.value.Zone;

/** An aggregate that the engine computes from a group's values in order. */
@FunctionalInterface
interface OrderedAggregate {
  /** About the most that a number or a timestamp takes in an array's text. */
  int WORD_TEXT_BYTES = 24;

  /**
   * Appends the result for rows {@code order[start..end)}: at least one, whose first values are not
   * NULL unless it {@link #takesNulls}.
   */
  void append(List<Vector> values, int[] order, int start, int end, VectorBuilder results);

  default boolean takesNulls() {
    return false;
  }

  /** Null if the call is left to PostgreSQL. */
  static @Nullable OrderedAggregate of(
      AggregateCall call, SessionSettings settings, Supplier<Zone> sessionZone) {
    Routine routine = call.routine();
    if (routine == null || valuesOf(call).isEmpty()) {
      return null;
    }
    Type type = valuesOf(call).getFirst().type();
    ValueWriter elements = ArrayAggregate.elements(type, settings, sessionZone);
    return switch (routine.name()) {
      case "string_agg" -> OrderedAggregate::join;
      case "array_agg" -> elements == null ? null : new ArrayAggregate(elements);
      case "percentile_cont" -> Percentiles.continuous(call, elements);
      case "percentile_disc" -> Percentiles.discrete(call, elements);
      case "mode" -> type.hasOneForm() ? OrderedAggregate::mostFrequent : null;
      default -> null;
    };
  }

  /** The columns that it aggregates. */
  static List<Column> valuesOf(AggregateCall call) {
    return call.withinGroup() ? List.of(call.order().getFirst().column()) : call.arguments();
  }

  /** What the results take beyond their rows: a string that many rows share is copied for each. */
  static long resultBytes(AggregateCall call, List<Vector> values, int count, int groupCount) {
    long listed = 0;
    for (Vector column : values) {
      listed += column.isCoded() ? column.entryBytes(count) : (long) WORD_TEXT_BYTES * count;
    }
    return call.withinGroup()
        ? 2 * Percentiles.count(call) * groupCount * (listed / Math.max(1, count))
        : 2 * listed;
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

  /** Of values that are as frequent, the first. */
  private static void mostFrequent(
      List<Vector> values, int[] order, int start, int end, VectorBuilder results) {
    Vector column = values.getFirst();
    int best = start;
    int most = 0;
    for (int from = start, to; from < end; from = to) {
      to = from + 1;
      while (to < end && Values.same(column, order[from], column, order[to])) {
        to++;
      }
      if (to - from > most) {
        best = from;
        most = to - from;
      }
    }
    results.appendRow(column, order[best]);
  }
}
