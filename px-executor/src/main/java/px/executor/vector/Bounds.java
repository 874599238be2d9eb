package px.executor.vector;

import px.plan.Kind;
import px.plan.value.Calendar;

/** A range of words. Arithmetic on ranges gives {@link #ANY} where it could overflow. */
public record Bounds(long min, long max) {
  public static final Bounds ANY = new Bounds(Long.MIN_VALUE, Long.MAX_VALUE);

  public static final Bounds FINITE_DATES = new Bounds(Calendar.MIN_DATE, Calendar.END_DATE - 1);

  public static Bounds of(Kind kind) {
    return switch (kind) {
      case BOOL -> new Bounds(0, 1);
      case INT2 -> new Bounds(Short.MIN_VALUE, Short.MAX_VALUE);
      case INT4, DATE -> new Bounds(Integer.MIN_VALUE, Integer.MAX_VALUE);
      default -> ANY;
    };
  }

  /** What the vector and its kind promise. */
  public static Bounds of(Vector vector) {
    Bounds kind = of(vector.kind());
    long min = Math.max(vector.min(), kind.min);
    long max = Math.min(vector.max(), kind.max);
    return new Bounds(min, max);
  }

  /** Of the values in the first rows; 0 to 0 if all are NULL. */
  public static Bounds measure(Vector vector, int count) {
    Bounds found = find(vector, count);
    return found.min <= found.max ? found : new Bounds(0, 0);
  }

  /** The same, with a minimum above the maximum if all are NULL. */
  static Bounds find(Vector vector, int count) {
    long[] words = vector.words();
    boolean[] nulls = vector.nulls();
    long min = Long.MAX_VALUE;
    long max = Long.MIN_VALUE;
    for (int row = 0; row < count; row++) {
      long word = words[row];
      // Soon rarely true, or always, so the branch is cheaper than a minimum and a maximum.
      if ((word < min || word > max) && (nulls == null || !nulls[row])) {
        min = Math.min(min, word);
        max = Math.max(max, word);
      }
    }
    return new Bounds(min, max);
  }

  /** Whether each of the first rows can be multiplied by the factor. */
  public static boolean fitsTimes(Vector vector, long factor, int count) {
    return factor == 1
        || of(vector).times(factor).isKnown()
        || measure(vector, count).times(factor).isKnown();
  }

  public boolean isKnown() {
    return min != Long.MIN_VALUE && max != Long.MAX_VALUE;
  }

  public boolean isConstant() {
    return min == max;
  }

  public boolean contains(long word) {
    return word >= min && word <= max;
  }

  /** Whether it is known, and lies inside the other. */
  public boolean isWithin(Bounds other) {
    return isKnown() && min >= other.min && max <= other.max;
  }

  public Bounds times(long factor) {
    return times(new Bounds(factor, factor));
  }

  public Bounds times(Bounds other) {
    long a = product(min, other.min);
    long b = product(min, other.max);
    long c = product(max, other.min);
    long d = product(max, other.max);
    return checked(
        Math.min(Math.min(a, b), Math.min(c, d)), Math.max(Math.max(a, b), Math.max(c, d)));
  }

  public Bounds plus(Bounds other) {
    return isKnown() && other.isKnown() ? checked(sum(min, other.min), sum(max, other.max)) : ANY;
  }

  public void setOn(Vector vector) {
    vector.setBounds(min, max);
  }

  private static Bounds checked(long min, long max) {
    return min == Long.MIN_VALUE || max == Long.MAX_VALUE ? ANY : new Bounds(min, max);
  }

  private static long product(long a, long b) {
    long high = Math.multiplyHigh(a, b);
    return high == (a * b) >> 63 ? a * b : high < 0 ? Long.MIN_VALUE : Long.MAX_VALUE;
  }

  private static long sum(long a, long b) {
    long sum = a + b;
    return ((a ^ sum) & (b ^ sum)) >= 0 ? sum : a < 0 ? Long.MIN_VALUE : Long.MAX_VALUE;
  }
}
