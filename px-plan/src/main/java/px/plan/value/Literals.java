package px.plan.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import px.catalog.Unsupported;
import px.plan.Kind;
import px.plan.Type;

/**
 * Reads the text of a constant: what PostgreSQL prints with ISO dates, {@code postgres} intervals
 * and hex bytes. Other spellings are PostgreSQL's to read, and are {@link Unsupported} here.
 */
public final class Literals {
  private static final String CLOCK = "(\\d{2,10}):([0-5]\\d):([0-5]\\d)(?:\\.(\\d{1,6}))?";
  private static final Pattern TIME = Pattern.compile(CLOCK);
  private static final Pattern TIMESTAMP =
      Pattern.compile(
          "(\\d{4,7})-(\\d\\d)-(\\d\\d)(?: "
              + CLOCK
              + ")?(?: ?([+-])(\\d{2,3})(?::(\\d\\d))?(?::(\\d\\d))?)?( BC)?");
  private static final Pattern INTERVAL =
      Pattern.compile(
          "(?:([+-]?\\d+) years? ?)?(?:([+-]?\\d+) mons? ?)?(?:([+-]?\\d+) days? ?)?(?:([+-]?)"
              + CLOCK
              + ")?");

  private Literals() {}

  /** A value that the engine holds in 64 bits; either float as the bits of a {@code double}. */
  public static long word(Type type, String text) {
    try {
      return switch (type.kind()) {
        case BOOL -> text.startsWith("t") ? 1 : 0;
        case INT2, INT4, INT8 -> Long.parseLong(text);
        case FLOAT4 -> Double.doubleToLongBits(Float.parseFloat(text));
        case FLOAT8 -> Double.doubleToLongBits(Double.parseDouble(text));
        case TIME -> clock(match(TIME, text), 1);
        case DATE, TIMESTAMP, TIMESTAMPTZ -> moment(type.kind(), text);
        case ENUM -> position(type, text);
        case NUMERIC, TEXT, BPCHAR, INTERVAL, UUID, BYTEA, OPAQUE ->
            throw new IllegalArgumentException(type.sqlName() + " is not held in a word");
      };
    } catch (NumberFormatException _) {
      throw unreadable(text);
    }
  }

  /** A value that the engine holds as a byte string. */
  public static byte[] bytes(Kind kind, String text) {
    return switch (kind) {
      case BYTEA -> HexFormat.of().parseHex(text, 2, text.length());
      case UUID -> HexFormat.of().parseHex(text.replace("-", ""));
      case INTERVAL -> {
        ValueBuffer binary = new ValueBuffer();
        interval(text).writeBinary(binary);
        yield binary.toByteArray();
      }
      default -> text.getBytes(UTF_8);
    };
  }

  public static Interval interval(String text) {
    if (text.endsWith("infinity")) {
      return text.startsWith("-") ? Interval.MINUS_INFINITY : Interval.INFINITY;
    }
    Matcher parts = match(INTERVAL, text);
    return new Interval(
        (int) (number(parts.group(1)) * 12 + number(parts.group(2))),
        (int) number(parts.group(3)),
        "-".equals(parts.group(4)) ? -clock(parts, 5) : clock(parts, 5));
  }

  private static long position(Type type, String label) {
    int position = type.labels().indexOf(label);
    if (position < 0) {
      throw new Unsupported("the enum " + type.sqlName() + " has just changed");
    }
    return position;
  }

  private static long moment(Kind kind, String text) {
    if (text.equals("infinity")) {
      return kind == Kind.DATE ? Integer.MAX_VALUE : Long.MAX_VALUE;
    }
    if (text.equals("-infinity")) {
      return kind == Kind.DATE ? Integer.MIN_VALUE : Long.MIN_VALUE;
    }
    Matcher parts = match(TIMESTAMP, text);
    long year = parts.group(12) == null ? number(parts.group(1)) : 1 - number(parts.group(1));
    long days = Calendar.days(year, (int) number(parts.group(2)), (int) number(parts.group(3)));
    if (kind == Kind.DATE) {
      return days;
    }
    long local = days * Calendar.DAY + clock(parts, 4);
    if (kind == Kind.TIMESTAMP) {
      return local;
    }
    if (parts.group(8) == null) {
      throw unreadable(text);
    }
    return parts.group(8).equals("-")
        ? local + wholeSeconds(parts, 9)
        : local - wholeSeconds(parts, 9);
  }

  /** Microseconds, from the four groups of {@link #CLOCK}. */
  private static long clock(Matcher parts, int first) {
    String fraction = parts.group(first + 3);
    long micros =
        fraction == null ? 0 : number(fraction) * Digits.powerOfTen(6 - fraction.length());
    return wholeSeconds(parts, first) + micros;
  }

  private static long wholeSeconds(Matcher parts, int first) {
    return number(parts.group(first)) * Calendar.HOUR
        + number(parts.group(first + 1)) * Calendar.MINUTE
        + number(parts.group(first + 2)) * Calendar.SECOND;
  }

  private static long number(@Nullable String digits) {
    return digits == null ? 0 : Long.parseLong(digits);
  }

  private static Matcher match(Pattern pattern, String text) {
    Matcher matcher = pattern.matcher(text);
    if (!matcher.matches()) {
      throw unreadable(text);
    }
    return matcher;
  }

  private static Unsupported unreadable(String text) {
    return new Unsupported("px cannot read the constant \"" + text + "\"");
  }
}
