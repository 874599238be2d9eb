package px.plan.value;

import static px.plan.value.Calendar.SECOND;

import java.util.List;

/** Prints dates and times under one value of the {@code DateStyle} setting. */
public record DateStyle(Layout layout, boolean dayFirst) {
  public static final DateStyle ISO = new DateStyle(Layout.ISO, false);

  public static final List<String> MONTHS =
      List.of(
          "January",
          "February",
          "March",
          "April",
          "May",
          "June",
          "July",
          "August",
          "September",
          "October",
          "November",
          "December");
  public static final List<String> WEEKDAYS =
      List.of("Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday");

  /** The first half of the setting. */
  public enum Layout {
    ISO,
    SQL,
    GERMAN,
    POSTGRES
  }

  /** From the setting as the server shows it, such as {@code ISO, MDY}. */
  public static DateStyle of(String setting) {
    Layout layout =
        switch (setting.charAt(0)) {
          case 'S' -> Layout.SQL;
          case 'G' -> Layout.GERMAN;
          case 'P' -> Layout.POSTGRES;
          default -> Layout.ISO;
        };
    return new DateStyle(layout, setting.endsWith("DMY"));
  }

  /** The other layouts name the zone by an abbreviation, which px does not know. */
  public boolean printsZones() {
    return layout == Layout.ISO;
  }

  public void writeDate(long days, ValueBuffer out) {
    if (Calendar.isInfiniteDate(days)) {
      writeInfinity(days, out);
      return;
    }
    long civil = Calendar.civil(days);
    writeCivil(civil, out);
    writeEra(civil, out);
  }

  public void writeTimestamp(long timestamp, ValueBuffer out) {
    if (Calendar.isInfinite(timestamp)) {
      writeInfinity(timestamp, out);
    } else {
      writeEra(writeDateAndTime(timestamp, out), out);
    }
  }

  /** A {@code timestamptz}, in the ISO layout. */
  public static void writeInstant(long instant, Zone zone, ValueBuffer out) {
    if (Calendar.isInfinite(instant)) {
      writeInfinity(instant, out);
      return;
    }
    int offset = zone.offsetAt(instant);
    long civil = ISO.writeDateAndTime(instant + offset * SECOND, out);
    int seconds = Math.abs(offset);
    out.put(offset < 0 ? '-' : '+');
    out.putPadded(seconds / 3600, 2);
    if (seconds % 3600 != 0) {
      out.put(':');
      out.putTwoDigits(seconds / 60 % 60);
    }
    if (seconds % 60 != 0) {
      out.put(':');
      out.putTwoDigits(seconds % 60);
    }
    writeEra(civil, out);
  }

  public static void writeTime(long micros, ValueBuffer out) {
    int seconds = (int) (micros / SECOND);
    out.putTriple(seconds / 3600, seconds / 60 % 60, seconds % 60, ':');
    writeFraction(micros - seconds * SECOND, out);
  }

  static void writeFraction(long micros, ValueBuffer out) {
    if (micros != 0) {
      out.put('.');
      out.putDigits(micros, 6);
      while (out.array()[out.length() - 1] == '0') {
        out.truncate(out.length() - 1);
      }
    }
  }

  private long writeDateAndTime(long timestamp, ValueBuffer out) {
    long days = Calendar.dateOf(timestamp);
    long civil = Calendar.civil(days);
    if (layout == Layout.POSTGRES) {
      writeNamedDay(days, civil, out);
    } else {
      writeCivil(civil, out);
    }
    out.put(' ');
    writeTime(timestamp - days * Calendar.DAY, out);
    if (layout == Layout.POSTGRES) {
      out.put(' ');
      writeYear(civil, out);
    }
    return civil;
  }

  private void writeNamedDay(long days, long civil, ValueBuffer out) {
    String month = MONTHS.get(Calendar.month(civil) - 1).substring(0, 3);
    out.putAscii(WEEKDAYS.get(Calendar.dayOfWeek(days)).substring(0, 3));
    out.putAscii(dayFirst ? " " : " " + month + " ");
    out.putTwoDigits(Calendar.day(civil));
    out.putAscii(dayFirst ? " " + month : "");
  }

  private void writeCivil(long civil, ValueBuffer out) {
    int month = Calendar.month(civil);
    int day = Calendar.day(civil);
    if (layout == Layout.ISO) {
      int year = yearOfEra(civil);
      if (year < 10_000) {
        out.putTwoDigits(year / 100);
      } else {
        out.putDecimal(year / 100);
      }
      out.putTriple(year % 100, month, day, '-');
      return;
    }
    char separator = layout == Layout.SQL ? '/' : layout == Layout.GERMAN ? '.' : '-';
    boolean startsWithDay = dayFirst || layout == Layout.GERMAN;
    out.putTwoDigits(startsWithDay ? day : month);
    out.put(separator);
    out.putTwoDigits(startsWithDay ? month : day);
    out.put(separator);
    writeYear(civil, out);
  }

  private static void writeYear(long civil, ValueBuffer out) {
    out.putPadded(yearOfEra(civil), 4);
  }

  private static int yearOfEra(long civil) {
    int year = (int) Calendar.year(civil);
    return year > 0 ? year : 1 - year;
  }

  private static void writeEra(long civil, ValueBuffer out) {
    if (Calendar.year(civil) <= 0) {
      out.putAscii(" BC");
    }
  }

  static void writeInfinity(long sign, ValueBuffer out) {
    out.putAscii(sign < 0 ? "-infinity" : "infinity");
  }
}
