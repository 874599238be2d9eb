package px.executor.hash;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import px.executor.rows.Rows;
import px.executor.vector.Batch;
import px.executor.vector.Bounds;
import px.executor.vector.Vector;
import px.plan.Kind;

/**
 * Keys of several columns that fit one word together, so that they need no hashing, no checking and
 * no copies. An integer takes its distance from a base, and any other value its number among the
 * column's distinct values. Equal values must be alike in every way, since only one is kept.
 */
final class PackedKeys implements KeyIds {
  private static final int NUMBERED_BITS = 13;
  private static final int LEAST_INTEGER_BITS = 12;
  private static final int MOST_INTEGER_BITS = 48;

  private final List<Field> fields = new ArrayList<>();
  private final LongIds ids = new LongIds();
  private final long[] packed = new long[Batch.CAPACITY];
  private final int[] scratch = new int[Batch.CAPACITY];

  /** Of kinds that {@link #fit}. */
  PackedKeys(List<Kind> kinds) {
    for (Kind kind : kinds) {
      fields.add(kind.isInteger() ? new Distance(kind, integerBits(kinds)) : new Numbered(kind));
    }
    ids.expectScattered(0);
  }

  static boolean fit(List<Kind> kinds) {
    return integerBits(kinds) >= LEAST_INTEGER_BITS;
  }

  /** The integers share what the other columns leave. */
  private static int integerBits(List<Kind> kinds) {
    int integers = (int) kinds.stream().filter(Kind::isInteger).count();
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
    for (int i = 0; i < fields.size(); i++) {
      if (!fields.get(i).tryAppend(keys.get(i), count)) {
        return false;
      }
    }
    ids.assign(packed, null, count, out, scratch);
    return true;
  }

  @Override
  public List<Vector> keys() {
    long[] words = ids.keys(Kind.INT8).words();
    List<Vector> columns = new ArrayList<>();
    int shift = 0;
    for (Field field : fields.reversed()) {
      columns.add(field.unpack(words, shift));
      shift += field.bits();
    }
    return List.copyOf(columns.reversed());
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
        hasBase = !column.isNull(row);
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
