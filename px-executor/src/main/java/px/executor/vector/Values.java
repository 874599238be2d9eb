package px.executor.vector;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import px.plan.Kind;
import px.plan.SortKey;
import px.plan.value.Calendar;
import px.plan.value.Digits;

/** Compares single values, as PostgreSQL's default btree operators do under the C collation. */
public final class Values {
  private static final int DAYS_PER_MONTH = 30;
  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);
  private static final VarHandle INT =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);

  private Values() {}

  /** Of two values of one family that are not NULL. */
  public static int compare(Vector a, int i, Vector b, int j) {
    return switch (a.kind()) {
      case BOOL, INT2, INT4, INT8, DATE, TIME, TIMESTAMP, TIMESTAMPTZ, ENUM ->
          Long.compare(a.words()[i], b.words()[j]);
      case FLOAT4, FLOAT8 -> Long.compare(floatOrder(a.words()[i]), floatOrder(b.words()[j]));
      case NUMERIC -> compareNumerics(a, i, b, j);
      case INTERVAL -> compareIntervals(a.heap(), a.code(i), b.heap(), b.code(j));
      case TEXT, BPCHAR, UUID, BYTEA, OPAQUE -> {
        Heap x = a.heap();
        Heap y = b.heap();
        int left = a.code(i);
        int right = b.code(j);
        yield Arrays.compareUnsigned(
            x.bytes(),
            x.start(left),
            significantEnd(a.kind(), x, left),
            y.bytes(),
            y.start(right),
            significantEnd(a.kind(), y, right));
      }
    };
  }

  /** Of two values that may be NULL, in a sort key's direction. */
  public static int compare(SortKey key, Vector a, int i, Vector b, int j) {
    boolean leftNull = a.isNull(i);
    boolean rightNull = b.isNull(j);
    if (leftNull || rightNull) {
      return key.nullsFirst()
          ? Boolean.compare(rightNull, leftNull)
          : Boolean.compare(leftNull, rightNull);
    }
    return key.descending() ? compare(b, j, a, i) : compare(a, i, b, j);
  }

  /** IS NOT DISTINCT FROM. */
  public static boolean same(Vector a, int i, Vector b, int j) {
    boolean leftNull = a.isNull(i);
    return leftNull == b.isNull(j) && (leftNull || compare(a, i, b, j) == 0);
  }

  /** A word that orders as the float does: the zeros are one value, and NaN is the largest. */
  public static long floatOrder(long bits) {
    long canonical = Double.doubleToLongBits(Double.longBitsToDouble(bits) + 0.0);
    return canonical ^ ((canonical >> 63) >>> 1);
  }

  /** Where an entry ends, but for the padding of {@code char(n)}. */
  public static int significantEnd(Kind kind, Heap heap, int code) {
    int end = heap.end(code);
    if (kind == Kind.BPCHAR) {
      int start = heap.start(code);
      byte[] bytes = heap.bytes();
      while (end > start && bytes[end - 1] == ' ') {
        end--;
      }
    }
    return end;
  }

  private static int compareNumerics(Vector a, int i, Vector b, int j) {
    if (a.isCoded() || b.isCoded()) {
      return a.numeric(i).compareTo(b.numeric(j));
    }
    int scale = Math.max(a.scale(), b.scale());
    long x = a.words()[i];
    long y = b.words()[j];
    long xFactor = Digits.powerOfTen(scale - a.scale());
    long yFactor = Digits.powerOfTen(scale - b.scale());
    int high = Long.compare(Math.multiplyHigh(x, xFactor), Math.multiplyHigh(y, yFactor));
    return high != 0 ? high : Long.compareUnsigned(x * xFactor, y * yFactor);
  }

  private static int compareIntervals(Heap x, int left, Heap y, int right) {
    int days = Long.compare(wholeDays(x, left), wholeDays(y, right));
    return days != 0 ? days : Long.compare(microsOfDay(x, left), microsOfDay(y, right));
  }

  static long wholeDays(Heap heap, int interval) {
    byte[] bytes = heap.bytes();
    int at = heap.start(interval);
    return Math.floorDiv((long) LONG.get(bytes, at), Calendar.DAY)
        + (int) INT.get(bytes, at + 8)
        + (long) DAYS_PER_MONTH * (int) INT.get(bytes, at + 12);
  }

  static long microsOfDay(Heap heap, int interval) {
    return Math.floorMod((long) LONG.get(heap.bytes(), heap.start(interval)), Calendar.DAY);
  }
}
