package px.executor.zone;

import java.util.HashMap;
import java.util.Map;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;
import px.plan.value.Calendar;
import px.plan.value.Zone;

/** A zone that fetches eras as it needs them, and remembers the period it last looked up. */
final class LearnedZone implements Zone {
  /** Before 1600 and after 2400 the rules repeat with the calendar, every 400 years. */
  private static final long CYCLE = Calendar.DAYS_PER_400_YEARS * 86_400;

  private final LongFunction<Era> source;
  private final Map<Long, Era> eras = new HashMap<>();
  private @Nullable Era era;
  private long from;
  private long to;
  private int offset;

  LearnedZone(LongFunction<Era> source) {
    this.source = source;
  }

  @Override
  public int offsetAt(long instant) {
    long second = Math.floorDiv(instant, Calendar.SECOND);
    if (second < from || second >= to) {
      seek(Math.abs(second) > CYCLE ? second % CYCLE + Long.signum(second) * CYCLE : second);
    }
    return offset;
  }

  private void seek(long second) {
    if (era == null || !era.contains(second)) {
      era = eras.computeIfAbsent(second >> Era.BITS, source::apply);
    }
    int period = era.periodOf(second);
    from = era.starts()[period];
    to = era.starts()[period + 1];
    offset = era.offsets()[period];
  }
}
