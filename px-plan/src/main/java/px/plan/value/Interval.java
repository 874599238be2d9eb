package px.plan.value;

import static px.plan.value.Calendar.DAY;

/**
 * An {@code interval}. Its three parts are independent, but compare as if a month had 30 days. From
 * PostgreSQL 17 on, all parts at one extreme mean infinity.
 */
public record Interval(int months, int days, long micros) implements Comparable<Interval> {
  public static final int BYTES = 16;
  public static final Interval INFINITY =
      new Interval(Integer.MAX_VALUE, Integer.MAX_VALUE, Long.MAX_VALUE);
  public static final Interval MINUS_INFINITY =
      new Interval(Integer.MIN_VALUE, Integer.MIN_VALUE, Long.MIN_VALUE);

  /** From the binary form. */
  public static Interval read(byte[] bytes, int offset) {
    return new Interval(
        ValueBuffer.intAt(bytes, offset + 12),
        ValueBuffer.intAt(bytes, offset + 8),
        ValueBuffer.longAt(bytes, offset));
  }

  public void writeBinary(ValueBuffer out) {
    out.putLong(micros);
    out.putInt(days);
    out.putInt(months);
  }

  public boolean isInfinite() {
    return equals(INFINITY) || equals(MINUS_INFINITY);
  }

  /** With {@link #spanMicros}, what equal intervals have in common. */
  public long spanDays() {
    return months * 30L + days + Math.floorDiv(micros, DAY);
  }

  public long spanMicros() {
    return Math.floorMod(micros, DAY);
  }

  @Override
  public int compareTo(Interval other) {
    int byDays = Long.compare(spanDays(), other.spanDays());
    return byDays != 0 ? byDays : Long.compare(spanMicros(), other.spanMicros());
  }

  public Interval add(Interval other) {
    if (isInfinite() || other.isInfinite()) {
      if (isInfinite() && other.isInfinite() && !equals(other)) {
        throw Errors.timeOutOfRange("interval");
      }
      return isInfinite() ? this : other;
    }
    try {
      return new Interval(
          Math.addExact(months, other.months),
          Math.addExact(days, other.days),
          Math.addExact(micros, other.micros));
    } catch (ArithmeticException _) {
      throw Errors.timeOutOfRange("interval");
    }
  }
}
