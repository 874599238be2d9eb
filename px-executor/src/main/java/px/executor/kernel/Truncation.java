package px.executor.kernel;

import static px.executor.kernel.RowKernels.toWord;

import org.jspecify.annotations.Nullable;
import px.executor.vector.Vector;
import px.plan.value.Calendar;
import px.plan.value.Interval;
import px.plan.value.Zone;

/** {@code date_trunc} and {@code date_bin}. */
final class Truncation {
  private final TimeField field;
  private final DayCache firstMidnights;

  private Truncation(TimeField field) {
    this.field = field;
    this.firstMidnights = new DayCache(day -> Timestamps.midnight(field.firstDay(day)));
  }

  static void register(Registry registry) {
    registry.add("timestamp_trunc timestamptz_trunc timestamptz_trunc_zone", Truncation::make);
    registry.add("timestamp_bin timestamptz_bin", _ -> toWord(Truncation::bin));
  }

  private static @Nullable Kernel make(Site site) {
    TimeField field = TimeField.named(site.constant(0));
    if (field == null || !field.truncates()) {
      return null;
    }
    var truncation = new Truncation(field);
    if (site.call().arguments().size() == 3) {
      String constant = site.constant(2);
      if (constant != null && ZoneArgument.mayBeAbbreviation(constant)) {
        return null;
      }
      var zones = ZoneArgument.forTruncation(site.zones());
      return toWord((in, row) ->
          truncation.truncate(Timestamps.ordinary(in[1].words()[row]), zones.of(in[2], row)));
    }
    Zone zone = site.zoneOf(1);
    return toWord((in, row) -> truncation.truncate(in[1].words()[row], zone));
  }

  /** Units of the clock keep the offset; days and longer start at their own midnight's. */
  private long truncate(long timestamp, Zone zone) {
    if (Calendar.isInfinite(timestamp)) {
      return timestamp;
    }
    long local = Timestamps.toLocal(timestamp, zone);
    if (field.isOfClock()) {
      return timestamp - Math.floorMod(local, field.micros);
    }
    return zone.toInstant(firstMidnights.get(Calendar.dateOf(local)));
  }

  private static long bin(Vector[] in, int row) {
    Interval stride = IntervalKernels.read(in[0], row);
    Declined.unless(stride.months() == 0 && stride.days() >= 0 && stride.days() < 1_000_000);
    long width = stride.days() * Calendar.DAY + stride.micros();
    Declined.unless(width > 0);
    long timestamp = Timestamps.ordinary(in[1].words()[row]);
    long sinceOrigin = Timestamps.sum(timestamp, -Timestamps.ordinary(in[2].words()[row]));
    Declined.unless(sinceOrigin > -Long.MAX_VALUE + width);
    return Timestamps.ordinary(timestamp - Math.floorMod(sinceOrigin, width));
  }
}
