package px.executor.operator.aggregate;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import px.executor.vector.Decimals;
import px.executor.vector.Heap;
import px.executor.vector.Int128;
import px.plan.value.Numeric;

/**
 * Sums that outgrow a long, as those of quotients do: in 128 bits for each group, at the largest
 * scale that the group has met, and beyond that as a {@link Numeric}.
 */
final class WideSums {
  private static final int NUMERIC_BYTES = 96;

  private final Map<Integer, Numeric> widest = new HashMap<>();
  private final Int128 value = new Int128();
  private final Int128 total = new Int128();

  /** For each group the high word, the low word, and the scale plus one; 0 if it has no sum. */
  private long[] sums = new long[0];

  boolean isEmpty() {
    return sums.length == 0 && widest.isEmpty();
  }

  void add(int group, long unscaled, int scale) {
    value.set(unscaled >> 63, unscaled);
    if (!tryAdd(group, scale)) {
      widest.merge(group, Numeric.of(unscaled, scale), Numeric::add);
    }
  }

  /** Of a numeric in the wide form. */
  void add(int group, Heap heap, int code) {
    if (!Decimals.readInto(value, heap, code) || !tryAdd(group, Decimals.scale(heap, code))) {
      widest.merge(group, Decimals.read(heap, code), Numeric::add);
    }
  }

  private boolean tryAdd(int group, int scale) {
    int at = 3 * group;
    if (at >= sums.length) {
      sums = Arrays.copyOf(sums, 2 * at + 3);
    }
    int before = sums[at + 2] == 0 ? scale : (int) sums[at + 2] - 1;
    int after = Math.max(before, scale);
    total.set(sums[at], sums[at + 1]);
    if (scale < 0 || !total.tryShift(after - before) || !value.tryShift(after - scale)) {
      return false;
    }
    total.add(value.high(), value.low());
    sums[at] = total.high();
    sums[at + 1] = total.low();
    sums[at + 2] = after + 1L;
    return true;
  }

  /** Null if nothing was added to the group. */
  @Nullable Numeric of(int group) {
    Numeric more = widest.get(group);
    int at = 3 * group;
    if (at >= sums.length || sums[at + 2] == 0) {
      return more;
    }
    total.set(sums[at], sums[at + 1]);
    Numeric sum = Numeric.of(total.toBigDecimal((int) sums[at + 2] - 1));
    return more == null ? sum : sum.add(more);
  }

  long retainedBytes() {
    return (long) Long.BYTES * sums.length + (long) NUMERIC_BYTES * widest.size();
  }
}
