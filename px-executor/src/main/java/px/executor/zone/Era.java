package px.executor.zone;

import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;

/**
 * A zone's offsets during some eight years.
 *
 * @param starts in seconds since 2000, when each offset comes into force, and last the era's end
 */
@SuppressWarnings("ArrayRecordComponent")
record Era(long[] starts, int[] offsets) {
  static final int BITS = 28;

  /** The first step is a day and a half: no zone has left an offset and returned to it sooner. */
  private static final List<Integer> STEPS = List.of(1 << 17, 1 << 11, 1 << 5, 1);

  /** Samples the offsets, and then ever more finely wherever neighbours differ. */
  static Era survey(long number, UnaryOperator<long[]> offsetsAt) {
    long start = number << BITS;
    long end = (number + 1) << BITS;
    NavigableMap<Long, Integer> changes = new TreeMap<>();
    long[] spans = {start};
    long width = end - start;
    for (int step : STEPS) {
      int samples = (int) (width / step) + 1;
      long[] times =
          Arrays.stream(spans)
              .flatMap(from -> LongStream.range(0, samples).map(i -> from + i * step))
              .toArray();
      if (times.length == 0) {
        break;
      }
      long[] offsets = offsetsAt.apply(times);
      changes.putIfAbsent(start, (int) offsets[0]);
      LongStream.Builder differing = LongStream.builder();
      for (int i = 1; i < times.length; i++) {
        if (i % samples != 0 && offsets[i] != offsets[i - 1]) {
          differing.add(times[i - 1]);
          if (step == 1 && times[i] < end) {
            changes.put(times[i], (int) offsets[i]);
          }
        }
      }
      spans = differing.build().toArray();
      width = step;
    }
    return new Era(
        LongStream.concat(changes.keySet().stream().mapToLong(Long::longValue), LongStream.of(end))
            .toArray(),
        changes.values().stream().mapToInt(Integer::intValue).toArray());
  }

  boolean contains(long second) {
    return second >= starts[0] && second < starts[offsets.length];
  }

  /** Which of its offsets holds at that second. */
  int periodOf(long second) {
    int found = Arrays.binarySearch(starts, second);
    return found >= 0 ? found : -found - 2;
  }
}
