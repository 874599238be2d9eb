package px.executor.kernel;

import java.util.Arrays;
import java.util.function.LongUnaryOperator;

/** Remembers a function of the day. Tables have many rows to a day, and the calendar is slow. */
final class DayCache {
  /** Eleven years in a row never collide. */
  private static final int SLOTS = 4096;

  /** It starts small, so that a query over a few rows does not pay for the table. */
  private static final int MISSES_BEFORE_GROWING = 64;

  private static final long NO_DAY = Long.MIN_VALUE;

  private final LongUnaryOperator function;

  /** A day and then its result, for each slot. */
  private long[] slots = {NO_DAY, 0};

  private int misses;

  DayCache(LongUnaryOperator function) {
    this.function = function;
  }

  long get(long day) {
    long[] table = slots;
    int at = (2 * (int) day) & (table.length - 2);
    return table[at] == day ? table[at + 1] : compute(day, at);
  }

  private long compute(long day, int at) {
    long result = function.applyAsLong(day);
    slots[at] = day;
    slots[at + 1] = result;
    if (slots.length < SLOTS && ++misses == MISSES_BEFORE_GROWING) {
      slots = new long[2 * SLOTS];
      Arrays.fill(slots, NO_DAY);
    }
    return result;
  }
}
