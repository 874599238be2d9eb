package px.executor.kernel;

import static px.executor.kernel.RowKernels.ofWord;
import static px.executor.kernel.RowKernels.ofWords;
import static px.executor.kernel.RowKernels.swapped;
import static px.executor.kernel.RowKernels.toWord;
import static px.executor.kernel.RowKernels.word;

import java.util.Map;
import java.util.function.LongUnaryOperator;
import px.executor.kernel.Arithmetic.Operator;
import px.executor.vector.Vector;
import px.executor.zone.Zones;
import px.plan.Comparison;
import px.plan.Kind;
import px.plan.value.Calendar;
import px.plan.value.Interval;
import px.plan.value.Zone;

/** Casts, comparisons and arithmetic of dates and timestamps. */
final class TimeKernels {
  private static final Map<String, Comparison> COMPARISONS =
      Map.of(
          "eq", Comparison.EQUAL,
          "ne", Comparison.NOT_EQUAL,
          "lt", Comparison.LESS,
          "le", Comparison.LESS_OR_EQUAL,
          "gt", Comparison.GREATER,
          "ge", Comparison.GREATER_OR_EQUAL);

  /** In seconds: some 250 years, within which a double holds every microsecond. */
  private static final double MAX_UNIX_TIME = 8e9;

  private TimeKernels() {}

  static void register(Registry registry) {
    registerCasts(registry);
    registerArithmetic(registry);
    COMPARISONS.forEach((name, operator) ->
        registry.add(
            "date_?_timestamptz timestamptz_?_date timestamp_?_timestamptz timestamptz_?_timestamp"
                .replace("?", name),
            site -> comparison(operator, site)));
    registry.add("date_finite", _ -> ofWord(days -> word(!Calendar.isInfiniteDate(days))));
    registry.add("timestamp_finite", _ -> ofWord(time -> word(!Calendar.isInfinite(time))));
    registry.add(
        "make_date",
        _ ->
            toWord((in, row) ->
                Conversions.validDate(in[0].code(row), in[1].code(row), in[2].code(row))));
    registry.add("float8_timestamptz", _ -> ofWord(TimeKernels::fromUnixTime));
  }

  private static void registerCasts(Registry registry) {
    registry.add("date_timestamp", _ -> ofWord(Timestamps::ofDate));
    registry.add("date_timestamptz timestamp_timestamptz", site -> ofWord(asInstant(site, 0)));
    registry.add("timestamp_date timestamptz_date", site -> ofLocal(site, Timestamps::toDate));
    registry.add("timestamp_scale timestamptz_scale", _ -> ofWords(Timestamps::round));
    registry.add("timestamptz_timestamp", site -> ofLocal(site, local -> local));
    registry.add(
        "timestamp_time timestamptz_time",
        site -> ofLocal(site, local -> Calendar.timeOf(Timestamps.ordinary(local))));
    registry.add("timestamptz_zone", site -> atTimeZone(site, false));
    registry.add("timestamp_zone", site -> atTimeZone(site, true));
  }

  private static Kernel atTimeZone(Site site, boolean toInstant) {
    String constant = site.constant(0);
    if (constant != null && Zones.isUtc(constant)) {
      return (in, count, out) -> out.slice(in[1], 0, count);
    }
    var zones = ZoneArgument.forConversion(site.zones());
    return (in, count, out) -> {
      long[] times = in[1].words();
      long[] words = out.words();
      Zone first = zones.of(in[0], 0);
      for (int row = 0; row < count; row++) {
        Zone zone = constant != null ? first : zones.of(in[0], row);
        words[row] =
            toInstant
                ? Timestamps.toInstant(times[row], zone)
                : Timestamps.toLocal(times[row], zone);
      }
    };
  }

  private static void registerArithmetic(Registry registry) {
    registry.add(
        "date_pli", _ -> new Arithmetic(Operator.ADD, Kind.DATE, ofWords(TimeKernels::addDays)));
    registry.add("sql:integer_pl_date", _ -> swapped(ofWords(TimeKernels::addDays)));
    registry.add(
        "date_mii",
        _ ->
            new Arithmetic(
                Operator.SUBTRACT, Kind.DATE, ofWords((date, days) -> addDays(date, -days))));
    registry.add(
        "date_mi",
        _ ->
            new Arithmetic(
                Operator.SUBTRACT, Kind.INT4, ofWords((a, b) -> finiteDate(a) - finiteDate(b))));
    registry.add(
        "datetime_timestamp", _ -> ofWords((date, time) -> Timestamps.midnight(date) + time));
    registry.add(
        "date_pl_interval timestamp_pl_interval timestamptz_pl_interval",
        site -> shift(site, 0, false));
    registry.add(
        "date_mi_interval timestamp_mi_interval timestamptz_mi_interval",
        site -> shift(site, 0, true));
    registry.add(
        "sql:interval_pl_date sql:interval_pl_timestamp sql:interval_pl_timestamptz",
        site -> shift(site, 1, false));
    registry.add(
        "timestamp_mi",
        _ ->
            IntervalKernels.toInterval(
                (in, row) -> Timestamps.subtract(in[0].words()[row], in[1].words()[row])));
    registry.add(
        "timestamp_age timestamptz_age",
        site -> {
          Zone zone = site.zoneOf(0);
          return IntervalKernels.toInterval(
              (in, row) -> Timestamps.age(in[0].words()[row], in[1].words()[row], zone));
        });
  }

  /** A function of the first argument's wall-clock time. */
  private static Kernel ofLocal(Site site, LongUnaryOperator function) {
    Zone zone = site.zoneOf(0);
    return ofWord(time -> function.applyAsLong(Timestamps.toLocal(time, zone)));
  }

  /** The cast of an argument to {@code timestamptz}. */
  private static LongUnaryOperator asInstant(Site site, int argument) {
    Zone zone = site.zones().session();
    return switch (site.kindOf(argument)) {
      case DATE -> days -> Timestamps.toInstant(Timestamps.ofDate(days), zone);
      case TIMESTAMP -> local -> Timestamps.toInstant(local, zone);
      default -> instant -> instant;
    };
  }

  private static Kernel comparison(Comparison operator, Site site) {
    LongUnaryOperator left = asInstant(site, 0);
    LongUnaryOperator right = asInstant(site, 1);
    return ofWords(
        (a, b) -> word(operator.holds(Long.compare(left.applyAsLong(a), right.applyAsLong(b)))));
  }

  private static long addDays(long date, long days) {
    return Calendar.isInfiniteDate(date) ? date : Calendar.checkedDate(date + days);
  }

  private static long finiteDate(long days) {
    Declined.unless(!Calendar.isInfiniteDate(days));
    return days;
  }

  /** Adds the other argument, an interval, to that one. */
  private static Kernel shift(Site site, int argument, boolean backwards) {
    Zone zone = site.zoneOf(argument);
    boolean isDate = site.kindOf(argument) == Kind.DATE;
    boolean isConstant = site.constant(1 - argument) != null;
    return (in, count, out) -> {
      long[] starts = in[argument].words();
      long[] words = out.words();
      Interval span = span(in[1 - argument], 0, backwards);
      for (int row = 0; row < count; row++) {
        span = isConstant ? span : span(in[1 - argument], row, backwards);
        words[row] =
            Timestamps.add(isDate ? Timestamps.ofDate(starts[row]) : starts[row], span, zone);
      }
    };
  }

  private static Interval span(Vector intervals, int row, boolean negated) {
    Interval span = IntervalKernels.read(intervals, row);
    return negated ? IntervalKernels.negate(span) : span;
  }

  private static long fromUnixTime(long bits) {
    double seconds = Double.longBitsToDouble(bits);
    Declined.unless(Math.abs(seconds) < MAX_UNIX_TIME);
    return (long) Math.rint((seconds - (double) (Calendar.UNIX_EPOCH_DAYS * 86_400)) * 1e6);
  }
}
