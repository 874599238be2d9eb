package px.executor.kernel;

import static px.plan.value.Calendar.civil;

import com.google.common.base.Ascii;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import px.plan.value.Calendar;

/** The units of {@code extract} and {@code date_trunc}. */
enum TimeField {
  MICROSECOND(1),
  MILLISECOND(1000),
  SECOND(Calendar.SECOND),
  MINUTE(Calendar.MINUTE),
  HOUR(Calendar.HOUR),
  DAY(0),
  WEEK(0),
  MONTH(0),
  QUARTER(0),
  YEAR(0),
  DOW(0),
  ISODOW(0),
  DOY(0),
  ISOYEAR(0),
  EPOCH(0);

  /** The length of a unit of the clock; zero for the others. */
  final long micros;

  TimeField(long micros) {
    this.micros = micros;
  }

  /** Null for a rarer unit or spelling. */
  static @Nullable TimeField named(@Nullable String unit) {
    String name = unit == null ? "" : Ascii.toUpperCase(unit);
    return Arrays.stream(values())
        .filter(field ->
            name.equals(field.name()) || (field.hasPlural() && name.equals(field.name() + "S")))
        .findFirst()
        .orElse(null);
  }

  private boolean hasPlural() {
    return truncates() && this != QUARTER;
  }

  boolean isOfClock() {
    return micros != 0;
  }

  boolean truncates() {
    return compareTo(YEAR) <= 0;
  }

  /** Of a field that is not of the clock, nor the epoch. There is no year 0. */
  long ofDate(long days) {
    return switch (this) {
      case DAY -> Calendar.day(civil(days));
      case WEEK -> Calendar.isoWeek(days);
      case MONTH -> Calendar.month(civil(days));
      case QUARTER -> (Calendar.month(civil(days)) + 2) / 3;
      case YEAR -> skipZero(Calendar.year(civil(days)));
      case DOW -> Calendar.dayOfWeek(days);
      case ISODOW -> Calendar.isoDayOfWeek(days);
      case DOY -> Calendar.dayOfYear(days);
      case ISOYEAR -> skipZero(Calendar.isoYear(days));
      default -> throw new IllegalStateException(name());
    };
  }

  private static long skipZero(long year) {
    return year > 0 ? year : year - 1;
  }

  /** Of a field of the clock. Seconds and their fractions all come as microseconds. */
  long ofClock(long time) {
    return switch (this) {
      case HOUR -> time / Calendar.HOUR;
      case MINUTE -> time % Calendar.HOUR / Calendar.MINUTE;
      default -> time % Calendar.MINUTE;
    };
  }

  /** The first day of the day, week, month, quarter or year. */
  long firstDay(long days) {
    if (this == DAY || this == WEEK) {
      return this == DAY ? days : days + 1 - Calendar.isoDayOfWeek(days);
    }
    long civil = civil(days);
    return switch (this) {
      case MONTH -> days + 1 - Calendar.day(civil);
      case QUARTER ->
          Calendar.days(Calendar.year(civil), (Calendar.month(civil) - 1) / 3 * 3 + 1, 1);
      default -> Calendar.days(Calendar.year(civil), 1, 1);
    };
  }
}
