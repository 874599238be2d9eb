package px.executor.kernel;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongUnaryOperator;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import px.plan.value.Calendar;
import px.plan.value.DateStyle;
import px.plan.value.ValueBuffer;
import px.plan.value.Zone;

/** {@code to_char} of a timestamp, for constant templates made of the common patterns. */
final class TimeTemplate {
  private static final String NUMBERS =
      "YYYY|YY|IYYY|IW|IDDD|ID|MM|MI|MS|DDD|DD|HH24|HH12|HH|SSSS|SS|US|WW|Q";

  /** A pattern with its prefix, quoted text, or text that cannot begin a pattern. */
  private static final Pattern TOKEN =
      Pattern.compile(
          "(FM|fm)?(MONTH|Month|month|MON|Mon|mon|DAY|Day|day|DY|Dy|dy|AM|PM|am|pm|"
              + NUMBERS
              + "|"
              + Ascii.toLowerCase(NUMBERS)
              + "|D|d)|\"([^\"\\\\]*)\"|([^A-Za-z\"\\\\]+)");

  /** Every pattern that reads the time of day has one of these in it. */
  private static final Pattern CLOCK = Pattern.compile("(?i)HH|MI|SS|MS|US|AM|PM");

  private static final int LONGEST_REMEMBERED = 100;
  private static final int NAME_WIDTH = 9;
  private static final long FIRST_DAY = Calendar.days(1, 2, 1);
  private static final long LAST_DAY = Calendar.days(9999, 12, 31);

  @FunctionalInterface
  private interface Part {
    void write(long local, ValueBuffer out);
  }

  private TimeTemplate() {}

  static void register(Registry registry) {
    registry.add("timestamp_to_char timestamptz_to_char", TimeTemplate::make);
  }

  private static @Nullable Kernel make(Site site) {
    String template = site.constant(1);
    List<Part> parsed = template == null ? List.of() : parse(template);
    if (template == null || parsed.isEmpty()) {
      return null;
    }
    Part[] parts = parsed.toArray(Part[]::new);
    Zone zone = site.zoneOf(0);
    Part whole =
        (local, out) -> {
          Declined.unless(
              Calendar.dateOf(local) >= FIRST_DAY && Calendar.dateOf(local) <= LAST_DAY);
          for (Part part : parts) {
            part.write(local, out);
          }
        };
    if (template.length() <= LONGEST_REMEMBERED && !CLOCK.matcher(template).find()) {
      return new DayTexts(zone, (out, day) -> whole.write(day * Calendar.DAY, out));
    }
    return RowKernels.toBytes(
        (in, row, out) -> whole.write(Timestamps.toLocal(in[0].words()[row], zone), out));
  }

  /** Empty if any of it is beyond this class. */
  private static List<Part> parse(String template) {
    List<Part> parts = new ArrayList<>();
    Matcher token = TOKEN.matcher(template);
    for (int at = 0; at < template.length(); at = token.end()) {
      Part part = token.region(at, template.length()).lookingAt() ? partOf(token) : null;
      if (part == null) {
        return List.of();
      }
      parts.add(part);
    }
    return List.copyOf(parts);
  }

  private static @Nullable Part partOf(Matcher token) {
    String pattern = token.group(2);
    if (pattern == null) {
      byte[] text = token.group(token.group(3) != null ? 3 : 4).getBytes(UTF_8);
      return (_, out) -> out.put(text);
    }
    boolean padded = token.group(1) == null;
    String upper = Ascii.toUpperCase(pattern);
    UnaryOperator<String> casing =
        name ->
            pattern.equals(upper)
                ? Ascii.toUpperCase(name)
                : Ascii.isLowerCase(pattern.charAt(0)) ? Ascii.toLowerCase(name) : name;
    UnaryOperator<String> full =
        name -> casing.apply(padded ? Strings.padEnd(name, NAME_WIDTH, ' ') : name);
    UnaryOperator<String> brief = name -> casing.apply(name.substring(0, 3));
    return switch (upper) {
      case "MONTH" -> name(DateStyle.MONTHS, full, t -> date(TimeField.MONTH, t) - 1);
      case "MON" -> name(DateStyle.MONTHS, brief, t -> date(TimeField.MONTH, t) - 1);
      case "DAY" -> name(DateStyle.WEEKDAYS, full, t -> date(TimeField.DOW, t));
      case "DY" -> name(DateStyle.WEEKDAYS, brief, t -> date(TimeField.DOW, t));
      case "AM", "PM" -> name(List.of("AM", "PM"), casing, t -> clock(TimeField.HOUR, t) / 12);
      default -> number(upper, padded);
    };
  }

  private static @Nullable Part number(String pattern, boolean padded) {
    int two = padded ? 2 : 1;
    return switch (pattern) {
      case "YYYY" -> digits(padded ? 4 : 1, t -> date(TimeField.YEAR, t));
      case "YY" -> digits(two, t -> date(TimeField.YEAR, t) % 100);
      case "IYYY" -> digits(padded ? 4 : 1, t -> date(TimeField.ISOYEAR, t));
      case "IW" -> digits(two, t -> date(TimeField.WEEK, t));
      case "ID" -> digits(1, t -> date(TimeField.ISODOW, t));
      case "Q" -> digits(1, t -> date(TimeField.QUARTER, t));
      case "MM" -> digits(two, t -> date(TimeField.MONTH, t));
      case "WW" -> digits(two, t -> (date(TimeField.DOY, t) + 6) / 7);
      case "DDD" -> digits(padded ? 3 : 1, t -> date(TimeField.DOY, t));
      case "DD" -> digits(two, t -> date(TimeField.DAY, t));
      case "D" -> digits(1, t -> date(TimeField.DOW, t) + 1);
      case "HH24" -> digits(two, t -> clock(TimeField.HOUR, t));
      case "HH12", "HH" -> digits(two, t -> (clock(TimeField.HOUR, t) + 11) % 12 + 1);
      case "MI" -> digits(two, t -> clock(TimeField.MINUTE, t));
      case "SS" -> digits(two, t -> clock(TimeField.SECOND, t) / Calendar.SECOND);
      case "MS" -> digits(3, t -> Math.floorMod(t, Calendar.SECOND) / 1000);
      case "US" -> digits(6, t -> Math.floorMod(t, Calendar.SECOND));
      default -> null;
    };
  }

  private static long date(TimeField field, long local) {
    return field.ofDate(Calendar.dateOf(local));
  }

  private static long clock(TimeField field, long local) {
    return field.ofClock(Calendar.timeOf(local));
  }

  private static Part digits(int width, LongUnaryOperator value) {
    return (local, out) -> out.putPadded(value.applyAsLong(local), width);
  }

  private static Part name(
      List<String> names, UnaryOperator<String> style, LongUnaryOperator index) {
    List<String> styled = names.stream().map(style).toList();
    return (local, out) -> out.putAscii(styled.get((int) index.applyAsLong(local)));
  }
}
