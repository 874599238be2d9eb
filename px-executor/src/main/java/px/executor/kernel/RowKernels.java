package px.executor.kernel;

import java.util.function.DoubleUnaryOperator;
import java.util.function.LongBinaryOperator;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;
import px.executor.vector.Bounds;
import px.executor.vector.Heap;
import px.executor.vector.Vector;
import px.executor.vector.VectorBuilder;
import px.plan.Kind;
import px.plan.value.Errors;
import px.plan.value.Numeric;
import px.plan.value.ValueBuffer;

/**
 * Kernels made from a function of one row. The call for each row costs a few nanoseconds, so they
 * suit functions that cost more than that, or are rare.
 */
final class RowKernels {
  /** Strings can grow without end, and one batch of them must not take the process's memory. */
  private static final long MAX_BATCH_BYTES = Runtime.getRuntime().maxMemory() / 32;

  private RowKernels() {}

  @FunctionalInterface
  interface ToWord {
    long apply(Vector[] arguments, int row);
  }

  @FunctionalInterface
  interface ToBytes {
    /** Writes the result to an empty buffer. */
    void apply(Vector[] arguments, int row, ValueBuffer result);
  }

  @FunctionalInterface
  interface ToNumeric {
    @Nullable Numeric apply(Vector[] arguments, int row);
  }

  static Kernel toWord(ToWord function) {
    return (arguments, count, out) -> {
      long[] words = out.words();
      for (int row = 0; row < count; row++) {
        words[row] = function.apply(arguments, row);
      }
      measure(out, count);
    };
  }

  static Kernel ofWord(LongUnaryOperator function) {
    return (arguments, count, out) -> {
      long[] from = arguments[0].words();
      long[] words = out.words();
      for (int row = 0; row < count; row++) {
        words[row] = function.applyAsLong(from[row]);
      }
      measure(out, count);
    };
  }

  static Kernel ofWords(LongBinaryOperator function) {
    return (arguments, count, out) -> {
      long[] left = arguments[0].words();
      long[] right = arguments[1].words();
      long[] words = out.words();
      for (int row = 0; row < count; row++) {
        words[row] = function.applyAsLong(left[row], right[row]);
      }
      measure(out, count);
    };
  }

  static Kernel ofDouble(DoubleUnaryOperator function) {
    return ofWord(word -> bits(function.applyAsDouble(Double.longBitsToDouble(word))));
  }

  static Kernel toBytes(ToBytes function) {
    var result = new ValueBuffer(MAX_BATCH_BYTES);
    return (arguments, count, out) -> {
      Heap heap = out.writableHeap();
      long[] codes = out.words();
      for (int row = 0; row < count; row++) {
        result.clear();
        function.apply(arguments, row, result);
        codes[row] = heap.add(result.array(), 0, result.length());
        if (heap.end(row) > MAX_BATCH_BYTES) {
          throw Errors.outOfMemory();
        }
      }
    };
  }

  static Kernel toNumeric(ToNumeric function) {
    var results = new VectorBuilder(Kind.NUMERIC);
    return (arguments, count, out) -> {
      results.clear();
      for (int row = 0; row < count; row++) {
        Numeric result = function.apply(arguments, row);
        if (result == null) {
          results.appendNull();
        } else {
          results.appendNumeric(result);
        }
      }
      out.slice(results.vector(), 0, count);
    };
  }

  /** The same kernel with its two arguments exchanged. */
  static Kernel swapped(Kernel kernel) {
    return (arguments, count, out) ->
        kernel.apply(new Vector[] {arguments[1], arguments[0]}, count, out);
  }

  /** Bounds let grouping index an array, and later arithmetic go unchecked. */
  static void measure(Vector out, int count) {
    if (!out.kind().isFloat()) {
      Bounds.measure(out, count).setOn(out);
    }
  }

  static long bits(double value) {
    return Double.doubleToRawLongBits(value);
  }

  static long word(boolean value) {
    return value ? 1 : 0;
  }
}
