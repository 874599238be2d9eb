package px.executor.kernel;

import static px.plan.value.Calendar.DAY;
import static px.plan.value.Calendar.SECOND;
import static px.plan.value.Calendar.UNIX_EPOCH_DAYS;

import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import px.executor.vector.Bounds;
import px.executor.vector.Vector;
import px.plan.Kind;
import px.plan.value.Calendar;
import px.plan.value.Digits;
import px.plan.value.Interval;
import px.plan.value.Numeric;
import px.plan.value.Zone;

/** {@code extract}, which yields a numeric, and {@code date_part}, which yields a double. */
final class Extract implements Kernel {
  /**
   * The fields that grow without limit, and so are infinite at infinity. The others are NULL there.
   */
  private static final Set<TimeField> UNBOUNDED =
      EnumSet.of(TimeField.YEAR, TimeField.ISOYEAR, TimeField.EPOCH);

  private static final Set<TimeField> DAYS_OF_INTERVAL =
      EnumSet.of(TimeField.DAY, TimeField.MONTH, TimeField.YEAR);
  private static final long SECONDS_PER_YEAR = 31_557_600;
  private static final long SECONDS_PER_MONTH = 2_592_000;
  private static final long SECONDS_PER_DAY = 86_400;

  private final TimeField field;
  private final Kind source;
  private final Zone zone;
  private final int scale;
  private final DayCache ofDate;
  private final Kernel withInfinities = RowKernels.toNumeric((in, row) -> anyNumeric(in[1], row));

  private Extract(TimeField field, Kind source, Zone zone) {
    this.field = field;
    this.source = source;
    this.zone = zone;
    this.ofDate = new DayCache(field::ofDate);
    this.scale =
        switch (field) {
          case SECOND -> 6;
          case MILLISECOND -> 3;
          case EPOCH -> source == Kind.DATE ? 0 : 6;
          default -> 0;
        };
  }

  static void register(Registry registry) {
    registry.add(
        "extract_date extract_time extract_timestamp extract_timestamptz extract_interval "
            + "sql:date_part time_part timestamp_part timestamptz_part interval_part",
        Extract::make);
  }

  private static @Nullable Kernel make(Site site) {
    TimeField field = TimeField.named(site.constant(0));
    if (field == null) {
      return null;
    }
    boolean exists =
        switch (site.kindOf(1)) {
          case DATE -> !field.isOfClock();
          case TIME -> field.isOfClock();
          case INTERVAL -> field.isOfClock() || DAYS_OF_INTERVAL.contains(field);
          default -> true;
        };
    return exists || field == TimeField.EPOCH
        ? new Extract(field, site.kindOf(1), site.zoneOf(1))
        : null;
  }

  @Override
  public void apply(Vector[] arguments, int count, Vector out) {
    Vector values = arguments[1];
    long[] words = out.words();
    if (out.kind() == Kind.FLOAT8) {
      for (int row = 0; row < count; row++) {
        if (isInfinite(values, row) && !UNBOUNDED.contains(field)) {
          out.setNull(row);
        } else {
          words[row] = RowKernels.bits(asDouble(values, row));
        }
      }
      return;
    }
    if (source == Kind.DATE
        && field != TimeField.EPOCH
        && Bounds.of(values).isWithin(Bounds.FINITE_DATES)) {
      long[] days = values.words();
      for (int row = 0; row < count; row++) {
        words[row] = ofDate.get(days[row]);
      }
      RowKernels.measure(out, count);
      return;
    }
    for (int row = 0; row < count; row++) {
      if (isInfinite(values, row)) {
        withInfinities.apply(arguments, count, out);
        return;
      }
      words[row] = unscaled(values, row);
    }
    out.setScale(scale);
    RowKernels.measure(out, count);
  }

  private boolean isInfinite(Vector values, int row) {
    long word = values.words()[row];
    return source == Kind.DATE ? Calendar.isInfiniteDate(word) : Calendar.isInfinite(word);
  }

  private @Nullable Numeric anyNumeric(Vector values, int row) {
    if (!isInfinite(values, row)) {
      return Numeric.of(unscaled(values, row), scale);
    }
    if (!UNBOUNDED.contains(field)) {
      return null;
    }
    return values.words()[row] < 0 ? Numeric.MINUS_INFINITY : Numeric.INFINITY;
  }

  private long unscaled(Vector values, int row) {
    long word = values.words()[row];
    return switch (source) {
      case DATE ->
          field == TimeField.EPOCH ? (word + UNIX_EPOCH_DAYS) * SECONDS_PER_DAY : ofDate.get(word);
      case TIME -> field == TimeField.EPOCH ? word : field.ofClock(word);
      case INTERVAL -> ofInterval(IntervalKernels.read(values, row));
      default -> ofTimestamp(word);
    };
  }

  private long ofTimestamp(long timestamp) {
    if (field == TimeField.EPOCH) {
      return Timestamps.sum(timestamp, UNIX_EPOCH_DAYS * DAY);
    }
    long local = Timestamps.toLocal(timestamp, zone);
    return field.isOfClock()
        ? field.ofClock(Calendar.timeOf(local))
        : ofDate.get(Calendar.dateOf(local));
  }

  private long ofInterval(Interval span) {
    return switch (field) {
      case YEAR -> span.months() / 12;
      case MONTH -> span.months() % 12;
      case DAY -> span.days();
      case EPOCH -> {
        long seconds =
            span.months() / 12 * SECONDS_PER_YEAR
                + span.months() % 12 * SECONDS_PER_MONTH
                + span.days() * SECONDS_PER_DAY;
        Declined.unless(Math.abs(seconds) < Long.MAX_VALUE / SECOND);
        yield Timestamps.sum(seconds * SECOND, span.micros());
      }
      default -> field.ofClock(span.micros());
    };
  }

  /** With PostgreSQL's order of operations, on which the last bit depends. */
  private double asDouble(Vector values, int row) {
    if (isInfinite(values, row)) {
      return values.words()[row] < 0 ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
    }
    if (source == Kind.DATE) {
      Timestamps.midnight(values.words()[row]);
    }
    if (field == TimeField.EPOCH && source == Kind.INTERVAL) {
      Interval span = IntervalKernels.read(values, row);
      return (double) span.micros() / 1e6
          + (double) (span.months() / 12 * SECONDS_PER_YEAR)
          + (double) (span.months() % 12 * SECONDS_PER_MONTH)
          + (double) (span.days() * SECONDS_PER_DAY);
    }
    long unscaled = unscaled(values, row);
    double power = (double) Digits.powerOfTen(scale);
    if (scale == 0 || field == TimeField.EPOCH) {
      return (double) unscaled / power;
    }
    long fraction = unscaled % SECOND;
    return (double) (unscaled - fraction) / power + (double) fraction / power;
  }
}
