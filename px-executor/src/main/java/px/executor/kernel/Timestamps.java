package px.executor.kernel;

import static px.plan.value.Calendar.DAY;

import px.plan.value.Calendar;
import px.plan.value.Digits;
import px.plan.value.Interval;
import px.plan.value.Zone;

/**
 * Arithmetic on single timestamps. One without a zone is treated as an instant in {@link Zone#UTC}.
 * Anything near the ends of the range is {@link Declined}, since releases check them differently.
 */
final class Timestamps {
  private static final long FIRST_DAY = Calendar.MIN_DATE + 10;
  private static final long LAST_DAY = Calendar.END_TIMESTAMP / DAY - 10;

  private Timestamps() {}

  static long ordinary(long timestamp) {
    Declined.unless(timestamp >= FIRST_DAY * DAY && timestamp <= LAST_DAY * DAY);
    return timestamp;
  }

  static long midnight(long days) {
    Declined.unless(days >= FIRST_DAY && days <= LAST_DAY);
    return days * DAY;
  }

  static long ofDate(long days) {
    return Calendar.isInfiniteDate(days) ? Calendar.comparableMidnight(days) : midnight(days);
  }

  static long toDate(long timestamp) {
    if (Calendar.isInfinite(timestamp)) {
      return timestamp < 0 ? Integer.MIN_VALUE : Integer.MAX_VALUE;
    }
    return Calendar.dateOf(timestamp);
  }

  /** The cast to a type with so many digits after the seconds. */
  static long round(long timestamp, long digits) {
    Declined.unless(digits >= 0 && digits <= 6);
    long unit = Digits.powerOfTen(6 - (int) digits);
    return Calendar.isInfinite(timestamp)
        ? timestamp
        : Digits.divideRounding(ordinary(timestamp), unit) * unit;
  }

  static long toLocal(long instant, Zone zone) {
    return Calendar.isInfinite(instant) ? instant : zone.toLocal(ordinary(instant));
  }

  static long toInstant(long local, Zone zone) {
    return Calendar.isInfinite(local) ? local : zone.toInstant(ordinary(local));
  }

  /** Months and then days move the wall clock; the rest is elapsed time. */
  static long add(long timestamp, Interval span, Zone zone) {
    if (Calendar.isInfinite(timestamp)) {
      return timestamp;
    }
    long result = timestamp;
    if (span.months() != 0) {
      long local = toLocal(result, zone);
      long date = Calendar.addMonths(Calendar.dateOf(local), span.months());
      result = zone.toInstant(midnight(date) + Calendar.timeOf(local));
    }
    if (span.days() != 0) {
      long local = toLocal(result, zone);
      result =
          zone.toInstant(midnight(Calendar.dateOf(local) + span.days()) + Calendar.timeOf(local));
    }
    return ordinary(sum(result, span.micros()));
  }

  static long sum(long a, long b) {
    long sum = a + b;
    Declined.unless(((a ^ sum) & (b ^ sum)) >= 0);
    return sum;
  }

  static Interval subtract(long later, long earlier) {
    long micros = sum(ordinary(later), -ordinary(earlier));
    return new Interval(0, (int) (micros / DAY), micros % DAY);
  }

  /** The difference in calendar fields; days are borrowed from the earlier one's month. */
  static Interval age(long a, long b, Zone zone) {
    int sign = a < b ? -1 : 1;
    long later = zone.toLocal(ordinary(Math.max(a, b)));
    long earlier = zone.toLocal(ordinary(Math.min(a, b)));
    long to = Calendar.civil(Calendar.dateOf(later));
    long from = Calendar.civil(Calendar.dateOf(earlier));
    long micros = Calendar.timeOf(later) - Calendar.timeOf(earlier);
    int days = Calendar.day(to) - Calendar.day(from) - (micros < 0 ? 1 : 0);
    long months =
        (Calendar.year(to) - Calendar.year(from)) * 12 + Calendar.month(to) - Calendar.month(from);
    for (; days < 0; months--) {
      days += Calendar.daysInMonth(Calendar.year(from), Calendar.month(from));
    }
    return new Interval((int) (sign * months), sign * days, sign * Math.floorMod(micros, DAY));
  }
}
