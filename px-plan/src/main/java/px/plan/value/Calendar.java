package px.plan.value;

/**
 * The proleptic Gregorian calendar over PostgreSQL's whole range, on days and microseconds since
 * 2000-01-01. Years are astronomical: year 0 is 1 BC. A civil date is packed in one {@code long}.
 */
public final class Calendar {
  public static final long SECOND = 1_000_000;
  public static final long MINUTE = 60 * SECOND;
  public static final long HOUR = 60 * MINUTE;
  public static final long DAY = 24 * HOUR;

  /** Days from 1970-01-01 to 2000-01-01. */
  public static final long UNIX_EPOCH_DAYS = 10_957;

  /** The Julian day of 2000-01-01. */
  public static final long JULIAN_EPOCH = 2_451_545;

  public static final long DAYS_PER_400_YEARS = 146_097;
  public static final long MIN_DATE = -JULIAN_EPOCH;
  public static final long END_DATE = 2_147_483_494 - JULIAN_EPOCH;
  public static final long END_TIMESTAMP = 9_223_371_331_200_000_000L;

  /** Days from 2000-01-01 to 2000-03-01, where a cycle starts if leap days are to come last. */
  private static final int MARCH = 60;

  private Calendar() {}

  public static boolean isInfiniteDate(long days) {
    return days == Integer.MAX_VALUE || days == Integer.MIN_VALUE;
  }

  public static boolean isInfinite(long timestamp) {
    return timestamp == Long.MAX_VALUE || timestamp == Long.MIN_VALUE;
  }

  public static long checkedDate(long days) {
    if (days < MIN_DATE || days >= END_DATE) {
      throw Errors.timeOutOfRange("date");
    }
    return days;
  }

  /** A date's start, for comparing with timestamps; past their range, just short of infinity. */
  public static long comparableMidnight(long days) {
    if (isInfiniteDate(days)) {
      return days < 0 ? Long.MIN_VALUE : Long.MAX_VALUE;
    }
    return days < END_TIMESTAMP / DAY ? days * DAY : Long.MAX_VALUE - 1;
  }

  public static long dateOf(long timestamp) {
    return Math.floorDiv(timestamp, DAY);
  }

  public static long timeOf(long timestamp) {
    return Math.floorMod(timestamp, DAY);
  }

  /** The date as {@link #year}, {@link #month} and {@link #day} read it. */
  public static long civil(long days) {
    long cycle = Math.floorDiv(days - MARCH, DAYS_PER_400_YEARS);
    int quarterDays = (int) (days - MARCH - cycle * DAYS_PER_400_YEARS) * 4 + 3;
    int century = quarterDays / 146_097;
    int inCentury = quarterDays % 146_097 | 3;
    int dayOfYear = inCentury % 1461 / 4;
    int sinceMarch = (5 * dayOfYear + 2) / 153;
    int day = dayOfYear - (153 * sinceMarch + 2) / 5 + 1;
    int nextYear = sinceMarch >= 10 ? 1 : 0;
    long year = 2000 + cycle * 400 + century * 100L + inCentury / 1461 + nextYear;
    return year << 9 | (sinceMarch + 3L - 12L * nextYear) << 5 | day;
  }

  public static long year(long civil) {
    return civil >> 9;
  }

  public static int month(long civil) {
    return (int) civil >> 5 & 15;
  }

  public static int day(long civil) {
    return (int) civil & 31;
  }

  public static long days(long year, int month, int day) {
    long marchYear = year - 2000 - (month <= 2 ? 1 : 0);
    long cycle = Math.floorDiv(marchYear, 400);
    long inCycle = marchYear - cycle * 400;
    long dayOfYear = (153L * (month <= 2 ? month + 9 : month - 3) + 2) / 5 + day - 1;
    return cycle * DAYS_PER_400_YEARS
        + inCycle * 365
        + inCycle / 4
        - inCycle / 100
        + dayOfYear
        + MARCH;
  }

  public static int daysInMonth(long year, int month) {
    if (month == 2) {
      return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) ? 29 : 28;
    }
    return 30 + ((month + month / 8) & 1);
  }

  /** A day past the new month's end becomes its last. */
  public static long addMonths(long days, long months) {
    long civil = civil(days);
    long total = year(civil) * 12 + month(civil) - 1 + months;
    long year = Math.floorDiv(total, 12);
    int month = Math.floorMod(total, 12) + 1;
    return days(year, month, Math.min(day(civil), daysInMonth(year, month)));
  }

  /** Sunday is 0. */
  public static int dayOfWeek(long days) {
    return Math.floorMod(days + 6, 7);
  }

  /** Monday is 1. */
  public static int isoDayOfWeek(long days) {
    return Math.floorMod(days + 5, 7) + 1;
  }

  public static int dayOfYear(long days) {
    return (int) (days - days(year(civil(days)), 1, 1)) + 1;
  }

  public static long isoYear(long days) {
    return year(civil(thursdayOfWeek(days)));
  }

  public static int isoWeek(long days) {
    return (dayOfYear(thursdayOfWeek(days)) + 6) / 7;
  }

  private static long thursdayOfWeek(long days) {
    return days + 4 - isoDayOfWeek(days);
  }
}
