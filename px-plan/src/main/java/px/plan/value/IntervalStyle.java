package px.plan.value;

import static px.plan.value.Calendar.HOUR;
import static px.plan.value.Calendar.MINUTE;
import static px.plan.value.Calendar.SECOND;

import java.util.Locale;

/** Prints intervals under one value of the {@code IntervalStyle} setting. */
public enum IntervalStyle {
  POSTGRES,
  POSTGRES_VERBOSE,
  SQL_STANDARD,
  ISO_8601;

  public static IntervalStyle of(String setting) {
    return valueOf(setting.toUpperCase(Locale.ROOT));
  }

  public void write(Interval value, ValueBuffer out) {
    if (value.isInfinite()) {
      DateStyle.writeInfinity(value.micros(), out);
    } else {
      writeFinite(value, out);
    }
  }

  /** As PostgreSQL before 17 does, to which the extreme values are ordinary ones. */
  public void writeFinite(Interval value, ValueBuffer out) {
    switch (this) {
      case POSTGRES_VERBOSE -> writeVerbose(value, out);
      case SQL_STANDARD -> writeStandard(value, out);
      case ISO_8601 -> writeIso(value, out);
      default -> writePostgres(value, out);
    }
  }

  /** {@code 1 year -2 days +03:04:05}: a part after a negative one shows its sign. */
  private static void writePostgres(Interval value, ValueBuffer out) {
    long previous = writePart(value.months() / 12, " year", 0, out);
    previous = writePart(value.months() % 12, " mon", previous, out);
    previous = writePart(value.days(), " day", previous, out);
    if (previous == 0 || value.micros() != 0) {
      out.putAscii(previous == 0 ? "" : " ");
      out.putAscii(value.micros() < 0 ? "-" : previous < 0 ? "+" : "");
      writeClock(value.micros(), 2, out);
    }
  }

  /** Returns the last amount written so far, or zero if there is none. */
  private static long writePart(long amount, String unit, long previous, ValueBuffer out) {
    if (amount == 0) {
      return previous;
    }
    out.putAscii(previous == 0 ? "" : previous < 0 && amount > 0 ? " +" : " ");
    writeAmount(amount, unit, out);
    return amount;
  }

  private static void writeAmount(long amount, String unit, ValueBuffer out) {
    out.putDecimal(amount);
    out.putAscii(unit);
    out.putAscii(amount == 1 ? "" : "s");
  }

  private static void writeClock(long micros, int hourDigits, ValueBuffer out) {
    out.putPadded(Math.abs(micros / HOUR), hourDigits);
    out.put(':');
    out.putTwoDigits((int) Math.abs(micros % HOUR / MINUTE));
    out.put(':');
    out.putTwoDigits((int) Math.abs(micros % MINUTE / SECOND));
    DateStyle.writeFraction(Math.abs(micros % SECOND), out);
  }

  private static void writeSeconds(long micros, ValueBuffer out) {
    out.putAscii(micros < 0 ? "-" : "");
    out.putDecimal(Math.abs(micros) / SECOND);
    DateStyle.writeFraction(Math.abs(micros) % SECOND, out);
  }

  /** {@code @ 1 year -2 days ago}: "ago" negates every part if the first is negative. */
  private static void writeVerbose(Interval value, ValueBuffer out) {
    long first =
        value.months() != 0 ? value.months() : value.days() != 0 ? value.days() : value.micros();
    long sign = first < 0 ? -1 : 1;
    out.putAscii(first == 0 ? "@ 0" : "@");
    writeVerbosePart(sign * (value.months() / 12), " year", out);
    writeVerbosePart(sign * (value.months() % 12), " mon", out);
    writeVerbosePart(sign * value.days(), " day", out);
    writeVerbosePart(sign * (value.micros() / HOUR), " hour", out);
    writeVerbosePart(sign * (value.micros() % HOUR / MINUTE), " min", out);
    long seconds = sign * (value.micros() % MINUTE);
    if (seconds != 0) {
      out.put(' ');
      writeSeconds(seconds, out);
      out.putAscii(Math.abs(seconds) == SECOND ? " sec" : " secs");
    }
    out.putAscii(first < 0 ? " ago" : "");
  }

  private static void writeVerbosePart(long amount, String unit, ValueBuffer out) {
    if (amount != 0) {
      out.put(' ');
      writeAmount(amount, unit, out);
    }
  }

  /** {@code 1-2} or {@code -3 4:05:06}; what the standard cannot say has three signed parts. */
  private static void writeStandard(Interval value, ValueBuffer out) {
    long months = value.months();
    long days = value.days();
    long micros = value.micros();
    boolean hasDayTime = days != 0 || micros != 0;
    if ((months != 0 && hasDayTime) || Long.signum(days) * Long.signum(micros) < 0) {
      writeSignedParts(months, days, micros, out);
      return;
    }
    out.putAscii((months | days | micros) < 0 ? "-" : "");
    if (months != 0) {
      writeYearMonth(months, out);
    } else if (hasDayTime) {
      if (days != 0) {
        out.putDecimal(Math.abs(days));
        out.put(' ');
      }
      writeClock(micros, 1, out);
    } else {
      out.put('0');
    }
  }

  private static void writeSignedParts(long months, long days, long micros, ValueBuffer out) {
    out.put(months < 0 ? '-' : '+');
    writeYearMonth(months, out);
    out.putAscii(days < 0 ? " " : " +");
    out.putDecimal(days);
    out.putAscii(micros < 0 ? " -" : " +");
    writeClock(micros, 1, out);
  }

  private static void writeYearMonth(long months, ValueBuffer out) {
    out.putDecimal(Math.abs(months) / 12);
    out.put('-');
    out.putDecimal(Math.abs(months) % 12);
  }

  private static void writeIso(Interval value, ValueBuffer out) {
    long micros = value.micros();
    out.putAscii((value.months() | value.days() | micros) == 0 ? "PT0S" : "P");
    writeIsoPart(value.months() / 12, 'Y', out);
    writeIsoPart(value.months() % 12, 'M', out);
    writeIsoPart(value.days(), 'D', out);
    out.putAscii(micros == 0 ? "" : "T");
    writeIsoPart(micros / HOUR, 'H', out);
    writeIsoPart(micros % HOUR / MINUTE, 'M', out);
    if (micros % MINUTE != 0) {
      writeSeconds(micros % MINUTE, out);
      out.put('S');
    }
  }

  private static void writeIsoPart(long amount, char unit, ValueBuffer out) {
    if (amount != 0) {
      out.putDecimal(amount);
      out.put(unit);
    }
  }
}
