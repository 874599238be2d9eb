package px.executor.kernel;

import static px.executor.kernel.RowKernels.bits;
import static px.executor.kernel.RowKernels.toNumeric;
import static px.executor.kernel.RowKernels.toWord;

import java.math.RoundingMode;
import java.util.function.BinaryOperator;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import px.executor.kernel.Arithmetic.Operator;
import px.executor.vector.Bounds;
import px.executor.vector.Decimals;
import px.executor.vector.Vector;
import px.plan.Kind;
import px.plan.value.Digits;
import px.plan.value.FloatText;
import px.plan.value.Numeric;

/**
 * Functions of {@code numeric}: on scaled words while those suffice, else through {@link Numeric}.
 */
public final class NumericKernels {
  /** Releases differ on what more places than this mean. */
  private static final int MAX_PLACES = 2000;

  private static final Bounds EXACT_IN_A_DOUBLE = new Bounds(-(1L << 53), 1L << 53);

  private NumericKernels() {}

  static void register(Registry registry) {
    registry.add("numeric_add", _ -> arithmetic(Operator.ADD, (a, b) -> a.add(b).withinLimits()));
    registry.add(
        "numeric_sub", _ -> arithmetic(Operator.SUBTRACT, (a, b) -> a.subtract(b).withinLimits()));
    registry.add("numeric_mul", _ -> arithmetic(Operator.MULTIPLY, Numeric::multiply));
    registry.add("numeric_div", _ -> new Division(binary(Numeric::divide)));
    registry.add("numeric_div_trunc", _ -> binary(Numeric::divideTruncating));
    registry.add("numeric_mod", _ -> binary(Numeric::remainder));
    registry.add("numeric_uminus", _ -> signChange(false));
    registry.add("numeric_abs", _ -> signChange(true));
    registry.add("numeric_uplus", _ -> (in, count, out) -> out.slice(in[0], 0, count));
    registry.add("numeric_sign", _ -> unary(x -> x.isNaN() ? x : Numeric.of(x.signum(), 0)));
    registry.add("numeric_sqrt", _ -> unary(Numeric::sqrt));
    registry.add("numeric_round", _ -> toPlaces(RoundingMode.HALF_UP));
    registry.add("numeric_trunc", _ -> toPlaces(RoundingMode.DOWN));
    registry.add("sql:round", _ -> toWhole(RoundingMode.HALF_UP));
    registry.add("sql:trunc", _ -> toWhole(RoundingMode.DOWN));
    registry.add("numeric_ceil", _ -> toWhole(RoundingMode.CEILING));
    registry.add("numeric_floor", _ -> toWhole(RoundingMode.FLOOR));
    registry.add("numeric", NumericKernels::fit);
    registry.add("numeric_int2 numeric_int4 numeric_int8", site -> toInteger(site.kind()));
    registry.add("numeric_float8", _ -> NumericKernels::toDoubles);
    registry.add("numeric_float4", _ -> toWord((in, row) -> bits(in[0].numeric(row).toReal())));
    registry.add("float8_numeric", _ -> fromFloat(FloatText.DOUBLE_DIGITS));
    registry.add("float4_numeric", _ -> fromFloat(FloatText.REAL_DIGITS));
  }

  /** Of a count, a sum and a sum of squares. */
  public static Kernel variance(boolean sample, boolean root) {
    return toNumeric((in, row) ->
        Numeric.variance(in[0].words()[row], in[1].numeric(row), in[2].numeric(row), sample, root));
  }

  private static Kernel unary(UnaryOperator<Numeric> function) {
    return toNumeric((in, row) -> function.apply(in[0].numeric(row)));
  }

  private static Kernel binary(BinaryOperator<Numeric> function) {
    return toNumeric((in, row) -> function.apply(in[0].numeric(row), in[1].numeric(row)));
  }

  private static Kernel arithmetic(Operator operator, BinaryOperator<Numeric> exact) {
    return new Arithmetic(operator, Kind.NUMERIC, binary(exact));
  }

  private static Kernel fromFloat(int digits) {
    return toNumeric((in, row) -> Numeric.ofFloat(in[0].asDouble(row), digits));
  }

  private static Kernel signChange(boolean absolute) {
    Kernel wide = unary(absolute ? Numeric::abs : Numeric::negate);
    return (in, count, out) -> {
      if (in[0].isCoded() || !Bounds.fitsTimes(in[0], -1, count)) {
        wide.apply(in, count, out);
        return;
      }
      out.slice(in[0], 0, count);
      long[] words = out.words();
      for (int row = 0; row < count; row++) {
        words[row] = absolute ? Math.abs(words[row]) : -words[row];
      }
      RowKernels.measure(out, count);
    };
  }

  private static Kernel toWhole(RoundingMode mode) {
    Kernel wide = unary(x -> x.round(0, mode));
    return (in, count, out) -> {
      if (!rescale(in[0], 0, mode, count, out)) {
        wide.apply(in, count, out);
      }
    };
  }

  private static Kernel toPlaces(RoundingMode mode) {
    Kernel wide =
        toNumeric((in, row) -> {
          Declined.unless(Math.abs(in[1].words()[row]) <= MAX_PLACES);
          return in[0].numeric(row).round(in[1].code(row), mode);
        });
    return (in, count, out) -> {
      if (in[1].min() != in[1].max() || !rescale(in[0], in[1].code(0), mode, count, out)) {
        wide.apply(in, count, out);
      }
    };
  }

  /** The cast to {@code numeric(p, s)}. */
  private static @Nullable Kernel fit(Site site) {
    String modifier = site.constant(1);
    if (modifier == null) {
      return null;
    }
    int typmod = Integer.parseInt(modifier);
    int precision = Numeric.precisionOf(typmod);
    long largest = precision > Digits.MAX_POWER ? Long.MAX_VALUE : Digits.powerOfTen(precision) - 1;
    Kernel wide = unary(x -> x.fit(typmod));
    return (in, count, out) -> {
      if (typmod < 4
          || !rescale(in[0], Numeric.scaleOf(typmod), RoundingMode.HALF_UP, count, out)
          || !Bounds.of(out).isWithin(new Bounds(-largest, largest))) {
        wide.apply(in, count, out);
      }
    };
  }

  /** Rounds compact values to a scale and measures them; false if that takes the wide form. */
  private static boolean rescale(Vector from, int scale, RoundingMode mode, int count, Vector out) {
    if (from.isCoded() || scale < 0 || scale > Decimals.MAX_SCALE) {
      return false;
    }
    long[] values = from.words();
    long[] words = out.words();
    long power = Digits.powerOfTen(Math.abs(scale - from.scale()));
    if (scale >= from.scale()) {
      if (!Bounds.fitsTimes(from, power, count)) {
        return false;
      }
      Arithmetic.linear(values, power, 0, words, count);
    } else {
      for (int row = 0; row < count; row++) {
        words[row] =
            switch (mode) {
              case HALF_UP -> Digits.divideRounding(values[row], power);
              case FLOOR -> Math.floorDiv(values[row], power);
              case CEILING -> Math.ceilDiv(values[row], power);
              default -> values[row] / power;
            };
      }
    }
    out.setScale(scale);
    RowKernels.measure(out, count);
    return true;
  }

  private static Kernel toInteger(Kind kind) {
    String typeName = IntegerKernels.typeName(kind);
    Kernel wide = toWord((in, row) -> in[0].numeric(row).toLong(typeName));
    return (in, count, out) -> {
      if (!rescale(in[0], 0, RoundingMode.HALF_UP, count, out)) {
        wide.apply(in, count, out);
      }
      IntegerKernels.requireInRange(out);
    };
  }

  /** The quotient of two doubles that are exact is the nearest double. */
  private static void toDoubles(Vector[] in, int count, Vector out) {
    Vector from = in[0];
    double power = (double) Digits.powerOfTen(from.scale());
    long[] values = from.words();
    long[] words = out.words();
    for (int row = 0; row < count; row++) {
      boolean exact = !from.isCoded() && EXACT_IN_A_DOUBLE.contains(values[row]);
      words[row] = bits(exact ? (double) values[row] / power : from.numeric(row).toDouble());
    }
  }
}
