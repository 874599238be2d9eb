package px.executor.expression;

import java.util.Arrays;
import java.util.List;
import px.executor.vector.Batch;
import px.executor.vector.Constants;
import px.executor.vector.Hashes;
import px.executor.vector.Values;
import px.executor.vector.Vector;
import px.executor.vector.VectorBuilder;
import px.plan.Expr;
import px.plan.Kind;
import px.plan.value.Calendar;

/** Looks values up among constants: in a bitmap if those are close words, else in a hash table. */
final class InListCondition implements Condition {
  private static final int MAX_BITMAP_SPAN = 1 << 16;

  private final Evaluator operand;
  private final Vector constants;
  private final boolean wanted;

  /** A bit for each word from the constants' minimum on, and a last one that stays clear. */
  private long[] bitmap = new long[0];

  /** Positions of constants plus one, by open addressing. */
  private int[] table = new int[0];

  private long[] constantHashes = new long[0];
  private long[] hashes = new long[0];

  private InListCondition(Evaluator operand, Vector constants, int size, boolean wanted) {
    this.operand = operand;
    this.constants = constants;
    this.wanted = wanted;
    long span = constants.max() - constants.min();
    if (constants.kind().isPlainWord() && span >= 0 && span < MAX_BITMAP_SPAN) {
      buildBitmap(size, (int) span);
    } else {
      buildTable(size);
    }
  }

  static boolean hasNull(Expr.InList in) {
    return in.constants().stream().anyMatch(constant -> constant.text() == null);
  }

  static Condition of(Expr.InList in, boolean wanted, Scope scope) {
    List<Expr.Const> items = in.constants().stream().filter(item -> item.text() != null).toList();
    if (in.constants().isEmpty()) {
      return (batch, rows) -> wanted ? 0 : RowLists.all(batch.size(), rows);
    }
    if (items.isEmpty() || (!wanted && hasNull(in))) {
      return (_, _) -> 0;
    }
    Kind kind = in.value().type().kind();
    if (items.stream().anyMatch(item -> item.type().kind() == Kind.TIMESTAMP)) {
      kind = Kind.TIMESTAMP;
    }
    var constants = new VectorBuilder(kind);
    for (Expr.Const item : items) {
      if (Comparisons.isDateAgainstTimestamp(item.type().kind(), kind)) {
        constants.appendWord(Calendar.comparableMidnight(Constants.toVector(item).words()[0]));
      } else {
        Constants.append(item.type(), item.text(), constants);
      }
    }
    Evaluator operand = Comparisons.comparable(in.value(), kind, scope);
    return new InListCondition(operand, constants.vector(), items.size(), wanted);
  }

  private void buildBitmap(int size, int span) {
    bitmap = new long[(span + 1) / Long.SIZE + 1];
    for (int i = 0; i < size; i++) {
      int bit = (int) (constants.words()[i] - constants.min());
      bitmap[bit / Long.SIZE] |= 1L << bit;
    }
  }

  private void buildTable(int size) {
    table = new int[Integer.highestOneBit(size) * 8];
    hashes = new long[Math.max(size, Batch.CAPACITY)];
    Hashes.add(constants, size, hashes);
    constantHashes = Arrays.copyOf(hashes, size);
    for (int i = 0; i < size; i++) {
      table[slotOf(constants, i)] = i + 1;
    }
  }

  /** The slot that holds the row's value, or the free one where it would be. */
  private int slotOf(Vector vector, int row) {
    int mask = table.length - 1;
    int slot = (int) hashes[row] & mask;
    while (table[slot] != 0
        && (constantHashes[table[slot] - 1] != hashes[row]
            || Values.compare(vector, row, constants, table[slot] - 1) != 0)) {
      slot = (slot + 1) & mask;
    }
    return slot;
  }

  @Override
  public int select(Batch batch, int[] rows) {
    Vector vector = operand.evaluate(batch);
    return bitmap.length > 0
        ? RowLists.dropNulls(vector, rows, selectByBitmap(vector.words(), batch.size(), rows))
        : selectByTable(vector, batch.size(), rows);
  }

  private int selectByBitmap(long[] words, int count, int[] rows) {
    long[] bits = bitmap;
    long min = constants.min();
    long last = (long) bits.length * Long.SIZE - 1;
    int flip = wanted ? 0 : 1;
    int kept = 0;
    for (int row = 0; row < count; row++) {
      long distance = words[row] - min;
      long outside = (distance | (last - distance)) >> 63;
      int bit = (int) ((distance & ~outside) | (last & outside));
      rows[kept] = row;
      kept += ((int) (bits[bit >>> 6] >>> bit) & 1) ^ flip;
    }
    return kept;
  }

  private int selectByTable(Vector vector, int count, int[] rows) {
    Arrays.fill(hashes, 0, count, 0);
    Hashes.add(vector, count, hashes);
    int kept = 0;
    for (int row = 0; row < count; row++) {
      rows[kept] = row;
      kept += !vector.isNull(row) && (table[slotOf(vector, row)] != 0) == wanted ? 1 : 0;
    }
    return kept;
  }
}
