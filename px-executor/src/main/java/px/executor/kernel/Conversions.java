package px.executor.kernel;

import static px.executor.kernel.RowKernels.toBytes;
import static px.executor.kernel.RowKernels.toWord;

import java.util.List;
import org.jspecify.annotations.Nullable;
import px.executor.output.TextWriters;
import px.executor.output.ValueWriter;
import px.executor.vector.Bounds;
import px.executor.vector.Decimals;
import px.executor.vector.Vector;
import px.executor.vector.VectorBuilder;
import px.executor.zone.Zones;
import px.plan.Expr;
import px.plan.Kind;
import px.plan.SessionSettings;
import px.plan.Type;
import px.plan.value.Calendar;
import px.plan.value.Digits;
import px.plan.value.ValueBuffer;

/**
 * Casts by way of text, and the functions that print their arguments. Only the plainest spellings
 * of numbers and dates are read here; the others are {@link Declined}.
 */
public final class Conversions {
  private static final int NAME_OID = 19;

  private Conversions() {}

  static void register(Registry registry) {
    registry.add("text_concat", site -> concatenation(site, false));
    registry.add("text_concat_ws", site -> concatenation(site, true));
    registry.add(
        "sql:textanycat sql:anytextcat",
        site ->
            castsAsItPrints(site.kindOf(0)) && castsAsItPrints(site.kindOf(1))
                ? concatenation(site, false)
                : null);
  }

  private static boolean castsAsItPrints(Kind kind) {
    return kind != Kind.BOOL && kind != Kind.BPCHAR && kind != Kind.OPAQUE;
  }

  /** A new kernel, or null if only PostgreSQL makes the cast. */
  public static @Nullable Kernel find(Expr.Convert cast, SessionSettings settings, Zones zones) {
    Type from = cast.operand().type();
    Type to = cast.type();
    if (to.kind().isText()) {
      TextWriters writers = TextWriters.under(settings);
      if (to.oid() == NAME_OID || !writers.canWrite(from)) {
        return null;
      }
      ValueWriter writer = writers.of(from, zones::session);
      return toBytes((in, row, out) -> writer.write(in[0], row, out));
    }
    return from.kind().isText() ? parser(to.kind()) : null;
  }

  private static @Nullable Kernel concatenation(Site site, boolean separated) {
    TextWriters printing = TextWriters.under(site.settings());
    List<Type> types = site.call().arguments().stream().map(Expr::type).toList();
    if (!types.stream().allMatch(printing::canWrite)) {
      return null;
    }
    ValueWriter[] writers =
        types.stream()
            .map(type -> printing.of(type, site.zones()::session))
            .toArray(ValueWriter[]::new);
    Kernel joined = toBytes((in, row, out) -> join(writers, separated, in, row, out));
    return (in, count, out) -> {
      joined.apply(in, count, out);
      if (separated) {
        out.addNulls(in[0], count);
      }
    };
  }

  private static void join(
      ValueWriter[] writers, boolean separated, Vector[] in, int row, ValueBuffer out) {
    boolean needsSeparator = false;
    for (int i = separated ? 1 : 0; i < in.length; i++) {
      if (!in[i].isNull(row)) {
        if (needsSeparator) {
          writers[0].write(in[0], row, out);
        }
        writers[i].write(in[i], row, out);
        needsSeparator = separated && !in[0].isNull(row);
      }
    }
  }

  private static @Nullable Kernel parser(Kind kind) {
    var text = new Slice();
    var number = new PlainNumber();
    return switch (kind) {
      case INT2, INT4, INT8 -> {
        Bounds limits = Bounds.of(kind);
        yield toWord((in, row) -> {
          number.read(text.of(in[0], row));
          Declined.unless(number.scale == 0 && limits.contains(number.digits));
          return number.digits;
        });
      }
      case FLOAT8 ->
          toWord((in, row) -> RowKernels.bits(number.read(text.of(in[0], row)).toDouble()));
      case NUMERIC -> {
        var results = new VectorBuilder(Kind.NUMERIC);
        yield (in, count, out) -> {
          results.clear();
          for (int row = 0; row < count; row++) {
            number.read(text.of(in[0], row));
            results.appendDecimal(number.digits, number.scale, number.scale);
          }
          out.slice(results.vector(), 0, count);
        };
      }
      case DATE -> toWord((in, row) -> isoDate(text.of(in[0], row)));
      default -> null;
    };
  }

  /** {@code YYYY-MM-DD}, which every DateStyle reads alike. */
  private static long isoDate(Slice text) {
    byte[] bytes = text.bytes;
    int at = text.start;
    Declined.unless(text.byteCount() == 10 && bytes[at + 4] == '-' && bytes[at + 7] == '-');
    return validDate(
        digits(0, bytes, at, at + 4),
        digits(0, bytes, at + 5, at + 7),
        digits(0, bytes, at + 8, at + 10));
  }

  /** Of a year AD of at most four digits. */
  static long validDate(long year, long month, long day) {
    Declined.unless(year >= 1 && year <= 9999 && month >= 1 && month <= 12);
    Declined.unless(day >= 1 && day <= Calendar.daysInMonth(year, (int) month));
    return Calendar.days(year, (int) month, (int) day);
  }

  /** Appends one or more decimal digits to a value. */
  private static long digits(long leading, byte[] bytes, int from, int to) {
    Declined.unless(from < to);
    long value = leading;
    for (int at = from; at < to; at++) {
      int digit = bytes[at] - '0';
      Declined.unless(digit >= 0 && digit <= 9);
      value = value * 10 + digit;
    }
    return value;
  }

  /** A number of the form {@code -123.45} that fits a word. */
  private static final class PlainNumber {
    long digits;
    int scale;
    boolean negative;

    PlainNumber read(Slice text) {
      text.trimSpacesLeft().trimSpacesRight();
      negative = text.byteCount() > 0 && text.bytes[text.start] == '-';
      int first = text.start + (negative ? 1 : 0);
      Declined.unless(text.end - first <= Decimals.MAX_SCALE);
      int point = first;
      while (point < text.end && text.bytes[point] != '.') {
        point++;
      }
      long whole = digits(0, text.bytes, first, point);
      long magnitude = point == text.end ? whole : digits(whole, text.bytes, point + 1, text.end);
      digits = negative ? -magnitude : magnitude;
      scale = Math.max(0, text.end - point - 1);
      return this;
    }

    double toDouble() {
      Declined.unless(Math.abs(digits) <= 1L << 53);
      double magnitude = (double) Math.abs(digits) / (double) Digits.powerOfTen(scale);
      return negative ? -magnitude : magnitude;
    }
  }
}
