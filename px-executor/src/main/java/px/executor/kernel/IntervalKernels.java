package px.executor.kernel;

import static px.executor.kernel.RowKernels.swapped;
import static px.executor.kernel.RowKernels.toWord;
import static px.plan.value.Calendar.DAY;

import java.util.function.DoubleUnaryOperator;
import px.executor.vector.Heap;
import px.executor.vector.Vector;
import px.plan.value.Errors;
import px.plan.value.Interval;
import px.plan.value.ValueBuffer;

/**
 * Arithmetic of intervals, and of times of day. Infinite and huge intervals are {@link Declined}.
 */
final class IntervalKernels {
  private static final long MAX_COUNT = 1L << 29;
  private static final long MAX_MICROS = 1L << 61;
  private static final double SECONDS_PER_DAY = 86_400;

  private IntervalKernels() {}

  @FunctionalInterface
  interface ToInterval {
    Interval apply(Vector[] arguments, int row);
  }

  static void register(Registry registry) {
    registry.add(
        "interval_pl", _ -> toInterval((in, row) -> read(in[0], row).add(read(in[1], row))));
    registry.add(
        "interval_mi",
        _ -> toInterval((in, row) -> read(in[0], row).add(negate(read(in[1], row)))));
    registry.add("interval_um", _ -> toInterval((in, row) -> negate(read(in[0], row))));
    registry.add("interval_mul", _ -> toInterval(IntervalKernels::multiply));
    registry.add("mul_d_interval", _ -> swapped(toInterval(IntervalKernels::multiply)));
    registry.add("interval_div", _ -> toInterval(IntervalKernels::divide));
    registry.add(
        "time_interval", _ -> toInterval((in, row) -> new Interval(0, 0, in[0].words()[row])));
    registry.add(
        "time_mi_time",
        _ -> toInterval((in, row) -> new Interval(0, 0, in[0].words()[row] - in[1].words()[row])));
    registry.add("time_pl_interval", _ -> shiftTime(1));
    registry.add("time_mi_interval", _ -> shiftTime(-1));
  }

  static Kernel toInterval(ToInterval function) {
    var binary = new ValueBuffer();
    return (in, count, out) -> {
      binary.clear();
      for (int row = 0; row < count; row++) {
        function.apply(in, row).writeBinary(binary);
      }
      Heap heap = out.writableHeap();
      heap.reserve(binary.length());
      System.arraycopy(binary.array(), 0, heap.bytes(), 0, binary.length());
      for (int row = 0; row < count; row++) {
        out.words()[row] = heap.commit((row + 1) * Interval.BYTES);
      }
    };
  }

  static Interval read(Vector vector, int row) {
    Heap heap = vector.heap();
    Interval span = Interval.read(heap.bytes(), heap.start(vector.code(row)));
    Declined.unless(isOrdinary(span.months(), span.days(), (double) span.micros()));
    return span;
  }

  private static boolean isOrdinary(double months, double days, double micros) {
    return Math.abs(months) < MAX_COUNT
        && Math.abs(days) < MAX_COUNT
        && Math.abs(micros) < MAX_MICROS;
  }

  static Interval negate(Interval span) {
    return new Interval(-span.months(), -span.days(), -span.micros());
  }

  private static Kernel shiftTime(int sign) {
    return toWord(
        (in, row) -> Math.floorMod(in[0].words()[row] + sign * read(in[1], row).micros(), DAY));
  }

  private static Interval multiply(Vector[] in, int row) {
    double factor = in[1].asDouble(row);
    return scale(read(in[0], row), part -> part * factor);
  }

  private static Interval divide(Vector[] in, int row) {
    double divisor = in[1].asDouble(row);
    if (divisor == 0) {
      throw Errors.divisionByZero();
    }
    return scale(read(in[0], row), part -> part / divisor);
  }

  /**
   * Fractions of months spill into days and fractions of days into seconds, with PostgreSQL's
   * rounding.
   */
  private static Interval scale(Interval span, DoubleUnaryOperator scaling) {
    double months = scaling.applyAsDouble(span.months());
    double days = scaling.applyAsDouble(span.days());
    double micros = scaling.applyAsDouble((double) span.micros());
    Declined.unless(isOrdinary(months, days, micros));
    double spilledDays = toMillionths((months - (int) months) * 30);
    double seconds =
        toMillionths((days - (int) days + spilledDays - (int) spilledDays) * SECONDS_PER_DAY);
    int carried = (int) (seconds / SECONDS_PER_DAY);
    seconds -= carried * SECONDS_PER_DAY;
    return new Interval(
        (int) months,
        (int) days + carried + (int) spilledDays,
        (long) Math.rint(micros + seconds * 1e6));
  }

  private static double toMillionths(double value) {
    return Math.rint(value * 1e6) / 1e6;
  }
}
