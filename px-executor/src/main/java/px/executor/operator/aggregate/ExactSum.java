package px.executor.operator.aggregate;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import px.catalog.SqlError;
import px.catalog.SqlState;
import px.executor.vector.Decimals;
import px.executor.vector.Vector;
import px.executor.vector.VectorBuilder;
import px.plan.Kind;
import px.plan.value.Digits;
import px.plan.value.Numeric;

/**
 * Sums integers and numerics in a scaled long for each group. What does not fit, and any wide
 * value, goes to the group's excess, which most sums never have.
 */
final class ExactSum implements Accumulator {
  private final Kind kind;
  private final GroupWords sums;
  private final WideSums excess = new WideSums();
  private final Totals adder = new Totals();
  private int scale = -1;

  /** The decimals that each group's long shows; null while all values have shown the scale. */
  private byte @Nullable [] shown;

  /** How much more the sums can take in all, by the values' bounds, before one could overflow. */
  private double headroom = Long.MAX_VALUE / 2.0;

  ExactSum(Kind kind) {
    this.kind = kind;
    this.sums = new GroupWords(kind, 0);
  }

  @Override
  public void add(Vector values, int[] groups, int count, int groupCount) {
    long[] totals = sums.words(groupCount);
    if (scale < 0) {
      scale = values.scale();
    }
    if (shown != null
        || values.isCoded()
        || values.scale() != scale
        || values.displayScales() != null) {
      addMixed(values, groups, count, groupCount);
    } else {
      headroom -=
          count * Math.max(Math.abs((double) values.min()), Math.abs((double) values.max()));
      if (headroom > 0 && values.nulls() == null) {
        adder.add(values.words(), groups, count, totals, groupCount);
      } else {
        addChecked(values, groups, count, totals);
      }
    }
    sums.see(values, groups, count);
  }

  private void addChecked(Vector values, int[] groups, int count, long[] totals) {
    long[] words = values.words();
    boolean[] nulls = values.nulls();
    for (int i = 0; i < count; i++) {
      addWord(totals, groups[i], nulls != null && nulls[i] ? 0 : words[i]);
    }
  }

  private void addWord(long[] totals, int group, long word) {
    long total = totals[group];
    long sum = total + word;
    if (((total ^ sum) & (word ^ sum)) < 0) {
      moveToExcess(totals, group);
      sum = word;
    }
    totals[group] = sum;
  }

  private void addMixed(Vector values, int[] groups, int count, int groupCount) {
    long[] totals = sums.words(groupCount);
    byte[] digits = shownDigits(totals.length, groupCount);
    headroom = 0;
    if (!values.isCoded() && values.scale() > scale) {
      raiseScale(values.scale(), totals, groupCount);
    }
    long factor = values.isCoded() ? 1 : Digits.powerOfTen(scale - values.scale());
    long[] words = values.words();
    for (int i = 0; i < count; i++) {
      if (values.isNull(i)) {
        continue;
      }
      int group = groups[i];
      if (values.isCoded()) {
        excess.add(group, values.heap(), values.code(i));
      } else if (!Decimals.fitsTimes(words[i], factor)) {
        addToExcess(group, words[i], values.scale(), values.displayScale(i));
      } else {
        addWord(totals, group, words[i] * factor);
        digits[group] = (byte) Math.max(digits[group], values.displayScale(i));
      }
    }
  }

  private byte[] shownDigits(int capacity, int groupCount) {
    if (shown == null) {
      shown = new byte[capacity];
      for (int group = 0; group < groupCount; group++) {
        shown[group] = (byte) (sums.isSeen(group) ? scale : 0);
      }
    } else if (shown.length < groupCount) {
      shown = Arrays.copyOf(shown, capacity);
    }
    return shown;
  }

  private void raiseScale(int higher, long[] totals, int groupCount) {
    long factor = Digits.powerOfTen(higher - scale);
    for (int group = 0; group < groupCount; group++) {
      if (!Decimals.fitsTimes(totals[group], factor)) {
        moveToExcess(totals, group);
      }
      totals[group] *= factor;
    }
    scale = higher;
  }

  private void moveToExcess(long[] totals, int group) {
    addToExcess(group, totals[group], scale, shown == null ? scale : shown[group]);
    totals[group] = 0;
  }

  private void addToExcess(int group, long word, int wordScale, int digits) {
    excess.add(group, word / Digits.powerOfTen(wordScale - digits), digits);
  }

  @Override
  public Vector results(int groupCount) {
    Vector compact = sums.results(groupCount, true);
    compact.setScale(Math.max(scale, 0));
    if (shown != null) {
      System.arraycopy(
          shownDigits(groupCount, groupCount), 0, compact.writableDisplayScales(), 0, groupCount);
    }
    if (excess.isEmpty()) {
      return compact;
    }
    var results = new VectorBuilder(kind);
    for (int group = 0; group < groupCount; group++) {
      Numeric more = excess.of(group);
      if (more == null) {
        results.appendRow(compact, group);
      } else if (kind == Kind.NUMERIC) {
        results.appendNumeric(more.add(compact.numeric(group)));
      } else {
        results.appendWord(asBigint(more.add(compact.numeric(group))));
      }
    }
    return results.build();
  }

  private static long asBigint(Numeric total) {
    if (total.value().toBigInteger().bitLength() >= Long.SIZE) {
      throw new SqlError(SqlState.NUMERIC_VALUE_OUT_OF_RANGE, "bigint out of range");
    }
    return total.value().longValue();
  }

  @Override
  public long retainedBytes() {
    return sums.retainedBytes() + excess.retainedBytes() + (shown == null ? 0 : shown.length);
  }
}
