package px.executor.kernel;

import static px.executor.kernel.RowKernels.bits;
import static px.executor.kernel.RowKernels.ofDouble;
import static px.executor.kernel.RowKernels.ofWord;

import px.executor.vector.Bounds;
import px.executor.vector.Vector;
import px.plan.Kind;
import px.plan.value.Errors;

/**
 * Arithmetic on {@code real} and {@code double precision}, and their casts to and from integers.
 * Only what IEEE 754 defines to the last bit is here; powers and logarithms depend on the server's
 * C library.
 */
final class FloatKernels {
  private FloatKernels() {}

  static void register(Registry registry) {
    registry.add("float4pl float8pl float48pl float84pl", _ -> arithmetic('+'));
    registry.add("float4mi float8mi float48mi float84mi", _ -> arithmetic('-'));
    registry.add("float4mul float8mul float48mul float84mul", _ -> arithmetic('*'));
    registry.add("float4div float8div float48div float84div", _ -> arithmetic('/'));
    registry.add("float4um float8um", _ -> ofDouble(x -> -x));
    registry.add("float4abs float8abs", _ -> ofDouble(Math::abs));
    registry.add("float4up float8up ftod", _ -> (in, count, out) -> out.slice(in[0], 0, count));
    registry.add("dround", _ -> ofDouble(Math::rint));
    registry.add("dceil", _ -> ofDouble(Math::ceil));
    registry.add("dfloor", _ -> ofDouble(Math::floor));
    registry.add("dtrunc", _ -> ofDouble(x -> x >= 0 ? Math.floor(x) : Math.ceil(x)));
    registry.add("dsign", _ -> ofDouble(x -> x > 0 ? 1 : x < 0 ? -1 : 0));
    registry.add("dsqrt", _ -> ofDouble(FloatKernels::sqrt));
    registry.add("dtof", _ -> ofDouble(FloatKernels::narrow));
    registry.add("i2tod i4tod i8tod", _ -> FloatKernels::fromIntegers);
    registry.add("i2tof i4tof i8tof", _ -> ofWord(integer -> bits((float) integer)));
    registry.add("dtoi2 dtoi4 dtoi8 ftoi2 ftoi4 ftoi8", site -> toInteger(site.kind()));
  }

  private static Kernel arithmetic(char operator) {
    return (arguments, count, out) -> {
      Vector a = arguments[0];
      Vector b = arguments[1];
      boolean real = out.kind() == Kind.FLOAT4;
      long[] words = out.words();
      for (int row = 0; row < count; row++) {
        double x = a.asDouble(row);
        double y = b.asDouble(row);
        double exact =
            switch (operator) {
              case '+' -> x + y;
              case '-' -> x - y;
              case '*' -> x * y;
              default -> x / y;
            };
        // A double has over twice the bits of a real, so rounding twice changes nothing.
        double result = real ? (float) exact : exact;
        if (result == 0 || !Double.isFinite(result)) {
          check(operator, x, y, result);
        }
        words[row] = bits(result);
      }
    };
  }

  private static void check(char operator, double x, double y, double result) {
    if (operator == '/' && y == 0 && !Double.isNaN(x)) {
      throw Errors.divisionByZero();
    }
    boolean finite = Double.isFinite(x) && Double.isFinite(y);
    boolean scales = operator == '*' || operator == '/';
    checkRange(result, finite, finite && scales && x != 0 && y != 0);
  }

  private static void checkRange(double result, boolean mustBeFinite, boolean mustNotBeZero) {
    if (mustBeFinite && Double.isInfinite(result)) {
      throw Errors.floatOverflow();
    }
    if (mustNotBeZero && result == 0) {
      throw Errors.outOfRange("value out of range: underflow");
    }
  }

  private static double narrow(double value) {
    double result = (float) value;
    checkRange(result, Double.isFinite(value), value != 0);
    return result;
  }

  private static double sqrt(double value) {
    if (value < 0) {
      throw Errors.negativeRoot();
    }
    return Math.sqrt(value);
  }

  private static void fromIntegers(Vector[] arguments, int count, Vector out) {
    long[] integers = arguments[0].words();
    long[] words = out.words();
    for (int row = 0; row < count; row++) {
      words[row] = bits((double) integers[row]);
    }
  }

  private static Kernel toInteger(Kind kind) {
    double lowest = (double) Bounds.of(kind).min();
    return ofWord(word -> {
      double rounded = Math.rint(Double.longBitsToDouble(word));
      if (rounded >= lowest && rounded < -lowest) {
        return (long) rounded;
      }
      throw IntegerKernels.outOfRange(kind);
    });
  }
}
