package px.executor.kernel;

import static px.executor.kernel.RowKernels.ofWord;
import static px.executor.kernel.RowKernels.ofWords;

import java.util.function.LongBinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import px.catalog.SqlError;
import px.executor.kernel.Arithmetic.Operator;
import px.executor.vector.Bounds;
import px.executor.vector.Vector;
import px.plan.Kind;
import px.plan.value.Errors;

/** Arithmetic on {@code smallint}, {@code integer} and {@code bigint}, and casts among them. */
final class IntegerKernels {
  private IntegerKernels() {}

  static void register(Registry registry) {
    registry.add(forAllWidths("pl"), site -> arithmetic(Operator.ADD, Math::addExact, site));
    registry.add(
        forAllWidths("mi"), site -> arithmetic(Operator.SUBTRACT, Math::subtractExact, site));
    registry.add(
        forAllWidths("mul"), site -> arithmetic(Operator.MULTIPLY, Math::multiplyExact, site));
    registry.add(
        forAllWidths("div"), site -> exact((a, b) -> Math.divideExact(a, divisor(b)), site.kind()));
    registry.add("int2mod int4mod int8mod", _ -> ofWords((a, b) -> a % divisor(b)));
    registry.add("int2um int4um int8um", site -> ofWord(a -> negate(a, site.kind())));
    registry.add(
        "int2abs int4abs int8abs", site -> ofWord(a -> a < 0 ? negate(a, site.kind()) : a));
    registry.add("int2and int4and int8and", _ -> ofWords((a, b) -> a & b));
    registry.add("int2or int4or int8or", _ -> ofWords((a, b) -> a | b));
    registry.add("int2xor int4xor int8xor", _ -> ofWords((a, b) -> a ^ b));
    registry.add("int2not int4not int8not", _ -> ofWord(a -> ~a));
    registry.add("int4shl", _ -> ofWords((a, b) -> (long) ((int) a << shift(b, Integer.SIZE))));
    registry.add("int8shl", _ -> ofWords((a, b) -> a << shift(b, Long.SIZE)));
    registry.add("int4shr", _ -> ofWords((a, b) -> a >> shift(b, Integer.SIZE)));
    registry.add("int8shr", _ -> ofWords((a, b) -> a >> shift(b, Long.SIZE)));
    registry.add("int4_bool", _ -> ofWord(a -> RowKernels.word(a != 0)));
    registry.add(
        "int2up int4up int8up i2toi4 i4toi2 int28 int82 int48 int84 bool_int4 "
            + "int2_numeric int4_numeric int8_numeric",
        _ -> new Cast());
  }

  private static String forAllWidths(String operation) {
    return Stream.of("2", "4", "8", "24", "42", "28", "82", "48", "84")
        .map(widths -> "int" + widths + operation)
        .collect(Collectors.joining(" "));
  }

  private static Kernel arithmetic(Operator operator, LongBinaryOperator exact, Site site) {
    return new Arithmetic(operator, site.kind(), exact(exact, site.kind()));
  }

  private static Kernel exact(LongBinaryOperator operator, Kind kind) {
    Kernel kernel = ofWords(operator);
    return (arguments, count, out) -> {
      try {
        kernel.apply(arguments, count, out);
      } catch (ArithmeticException _) {
        throw outOfRange(kind);
      }
      requireInRange(out);
    };
  }

  private static long divisor(long value) {
    if (value == 0) {
      throw Errors.divisionByZero();
    }
    return value;
  }

  /** C leaves other distances to the server's processor. */
  private static int shift(long distance, int width) {
    Declined.unless(distance >= 0 && distance < width);
    return (int) distance;
  }

  private static long negate(long value, Kind kind) {
    if (value == Bounds.of(kind).min()) {
      throw outOfRange(kind);
    }
    return -value;
  }

  /** Of a vector whose bounds have been measured. */
  static void requireInRange(Vector integers) {
    Bounds limits = Bounds.of(integers.kind());
    if (!limits.contains(integers.min()) || !limits.contains(integers.max())) {
      throw outOfRange(integers.kind());
    }
  }

  static String typeName(Kind kind) {
    return kind == Kind.INT2 ? "smallint" : kind == Kind.INT4 ? "integer" : "bigint";
  }

  static SqlError outOfRange(Kind kind) {
    return Errors.outOfRange(typeName(kind) + " out of range");
  }

  /** The same words under another kind. */
  private static final class Cast implements Kernel {
    @Override
    public boolean applyIfSafe(Vector[] arguments, int count, Vector out) {
      Bounds bounds = Bounds.of(arguments[0]);
      Bounds limits = Bounds.of(out.kind());
      if (!limits.contains(bounds.min()) || !limits.contains(bounds.max())) {
        return false;
      }
      System.arraycopy(arguments[0].words(), 0, out.reset(), 0, count);
      bounds.setOn(out);
      return true;
    }

    @Override
    public void apply(Vector[] arguments, int count, Vector out) {
      System.arraycopy(arguments[0].words(), 0, out.words(), 0, count);
      RowKernels.measure(out, count);
      requireInRange(out);
    }
  }
}
