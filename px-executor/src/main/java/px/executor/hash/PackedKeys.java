package px.executor.hash;

import static java.util.Comparator.comparingInt;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import px.executor.rows.Rows;
import px.executor.vector.Batch;
import px.executor.vector.Bounds;
import px.executor.vector.Vector;
import px.plan.Kind;

/**
 * Keys whose columns fit one word together, so that they need no hashing, no checking and no
 * copies. An integer, or a numeric while all have one scale, takes its distance from a base; any
 * other value takes its number among the column's distinct values. Those must be alike in every way
 * if they are equal, since only one is kept.
 */
final class PackedKeys implements KeyIds {
  private static final int NUMBERED_BITS = 13;
  private static final int LEAST_INTEGER_BITS = 12;
  private static final int MOST_INTEGER_BITS = 48;

  private final List<Field> fields = new ArrayList<>();
  private final StretchIds ids = new StretchIds();
  private final long[] packed = new long[Batch.CAPACITY];
  private final int[] scratch = new int[Batch.CAPACITY];

  /** The fields from the highest bits down. The most varied is last, to fill stretches of words. */
  private List<Integer> order;

  /** Of kinds that {@link #fit}. */
  PackedKeys(List<Kind> kinds) {
    for (Kind kind : kinds) {
      fields.add(isNumber(kind) ? new Distance(kind, integerBits(kinds)) : new Numbered(kind));
    }
    order = IntStream.range(0, fields.size()).boxed().toList();
  }

  static boolean fit(List<Kind> kinds) {
    return (kinds.size() > 1 || isNumber(kinds.getFirst()))
        && integerBits(kinds) >= LEAST_INTEGER_BITS;
  }

  private static boolean isNumber(Kind kind) {
    return kind.isInteger() || kind == Kind.NUMERIC;
  }

  /** The integers share what the other columns leave. */
  private static int integerBits(List<Kind> kinds) {
    int integers = (int) kinds.stream().filter(PackedKeys::isNumber).count();
    int left = Long.SIZE - NUMBERED_BITS * (kinds.size() - integers);
    return Math.min(MOST_INTEGER_BITS, left / Math.max(1, integers));
  }

  @Override
  public int size() {
    return ids.size();
  }

  @Override
  public long retainedBytes() {
    long bytes = ids.retainedBytes() + (long) Long.BYTES * fields.size() * size();
    for (Field field : fields) {
      bytes += field instanceof Numbered numbered ? numbered.values.retainedBytes() : 0;
    }
    return bytes;
  }

  @Override
  public boolean tryAssign(List<Vector> keys, int count, int[] out) {
    Arrays.fill(packed, 0, count, 0);
    if (size() == 0) {
      order = order.stream().sorted(comparingInt(i -> variety(keys.get(i), count))).toList();
    }
    for (int i : order) {
      if (!fields.get(i).tryAppend(keys.get(i), count)) {
        return false;
      }
    }
    ids.assign(packed, count, out);
    return true;
  }

  @Override
  public List<Vector> keys() {
    long[] words = ids.words();
    Vector[] columns = new Vector[fields.size()];
    int shift = 0;
    for (int i : order.reversed()) {
      columns[i] = fields.get(i).unpack(words, shift);
      shift += fields.get(i).bits();
    }
    return List.of(columns);
  }

  /** How many values the words' lowest bytes take. */
  private static int variety(Vector column, int count) {
    var seen = new BitSet();
    for (int row = 0; row < count; row++) {
      seen.set((int) column.words()[row] & 0xff);
    }
    return seen.cardinality();
  }

  private sealed interface Field {
    int bits();

    /** Shifts the column into the packed words, unless some value does not fit. */
    boolean tryAppend(Vector column, int count);

    Vector unpack(long[] words, int shift);
  }

  /** NULL is 0, and the base 1. */
  private final class Distance implements Field {
    private final Kind kind;
    private final int bits;
    private long base;
    private int scale;
    private boolean hasBase;

    Distance(Kind kind, int bits) {
      this.kind = kind;
      this.bits = bits;
    }

    @Override
    public int bits() {
      return bits;
    }

    @Override
    public boolean tryAppend(Vector column, int count) {
      long[] words = column.words();
      boolean[] nulls = column.nulls();
      for (int row = 0; !hasBase && row < count; row++) {
        // Identifiers start near zero, wherever among them a scan begins.
        long half = 1L << (bits - 1);
        base = words[row] >= 0 && words[row] < 2 * half - 2 ? -1 : words[row] - half;
        scale = column.scale();
        hasBase = !column.isNull(row);
      }
      if (column.isCoded() || column.scale() != scale || column.displayScales() != null) {
        return false;
      }
      long all = 0;
      for (int row = 0; row < count; row++) {
        long distance = words[row] - base;
        long present = nulls != null && nulls[row] ? 0 : -1;
        all |= (distance | (distance + 1)) & present;
        packed[row] = (packed[row] << bits) | ((distance + 1) & present);
      }
      return all >>> bits == 0;
    }

    @Override
    public Vector unpack(long[] words, int shift) {
      var column = new Vector(kind, words.length);
      for (int id = 0; id < words.length; id++) {
        long code = (words[id] >>> shift) & ((1L << bits) - 1);
        column.words()[id] = base + code - 1;
        if (code == 0) {
          column.setNull(id);
        }
      }
      column.setScale(scale);
      Bounds.measure(column, words.length).setOn(column);
      return column;
    }
  }

  private final class Numbered implements Field {
    final KeyTable values;

    Numbered(Kind kind) {
      this.values = new KeyTable(List.of(kind));
    }

    @Override
    public int bits() {
      return NUMBERED_BITS;
    }

    @Override
    public boolean tryAppend(Vector column, int count) {
      values.assign(List.of(column), count, scratch);
      for (int row = 0; row < count; row++) {
        packed[row] = (packed[row] << NUMBERED_BITS) | scratch[row];
      }
      return values.size() <= 1 << NUMBERED_BITS;
    }

    @Override
    public Vector unpack(long[] words, int shift) {
      int[] numbers = new int[words.length];
      Arrays.setAll(numbers, id -> (int) (words[id] >>> shift) & ((1 << NUMBERED_BITS) - 1));
      Vector distinct = values.keys().vector(0);
      if (distinct.isCoded()) {
        distinct.heap().asDictionary();
      }
      return Rows.pick(distinct, numbers, numbers.length);
    }
  }
}
