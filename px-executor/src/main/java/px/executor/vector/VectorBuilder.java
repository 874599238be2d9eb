package px.executor.vector;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import px.plan.Kind;
import px.plan.value.Digits;
import px.plan.value.Numeric;

/**
 * Collects values of one kind, from vectors of any form, into one vector that owns its data. It
 * keeps bounds, keeps dictionary entries once, and keeps numerics compact while they all fit.
 */
public final class VectorBuilder {
  private static final int ALWAYS_A_DICTIONARY = 256;
  private static final int ROWS_PER_DICTIONARY_ENTRY = 4;

  private final Vector vector;
  private int size;
  private boolean hasValues;
  private @Nullable Heap lastDictionary;

  /** For each code of the last dictionary, our own code plus one; 0 until it is copied. */
  private int[] copiedCodes = new int[0];

  public VectorBuilder(Kind kind) {
    vector = new Vector(kind, 16);
    clear();
  }

  public void clear() {
    size = 0;
    lastDictionary = null;
    vector.reset();
    hasValues = false;
    vector.setBounds(0, 0);
    if (vector.kind().isBytes()) {
      vector.writableHeap();
    }
  }

  public int size() {
    return size;
  }

  /** The values so far. Appending may change its arrays, scale and form. */
  public Vector vector() {
    return vector;
  }

  /** The values, for good: nothing may be appended until the builder is cleared. */
  public Vector build() {
    if (vector.isCoded()) {
      int entries = vector.heap().size();
      if (entries <= Math.max(ALWAYS_A_DICTIONARY, size / ROWS_PER_DICTIONARY_ENTRY)) {
        vector.heap().asDictionary();
      }
    }
    return vector();
  }

  public long retainedBytes() {
    return vector.retainedBytes();
  }

  public void appendNull() {
    vector.ensureCapacity(size + 1);
    vector.setNull(size++);
  }

  /** Of a kind that is neither numeric nor bytes. */
  public void appendWord(long word) {
    vector.ensureCapacity(size + 1);
    vector.words()[size++] = word;
    include(word, word);
  }

  public void appendBytes(byte[] bytes, int start, int length) {
    appendWord(vector.heap().add(bytes, start, length));
  }

  public void appendNumeric(Numeric number) {
    if (!vector.isCoded() && Decimals.fitsCompact(number)) {
      int scale = number.value().scale();
      appendDecimal(number.value().movePointRight(scale).longValue(), scale, scale);
    } else {
      widen();
      appendWord(Decimals.add(vector.heap(), number));
    }
  }

  /** The numeric {@code word / 10^scale}, showing {@code shown} decimals. */
  public void appendDecimal(long word, int scale, int shown) {
    if (!vector.isCoded() && raiseScale(scale)) {
      long factor = Digits.powerOfTen(vector.scale() - scale);
      if (Decimals.fitsTimes(word, factor)) {
        appendWord(word * factor);
        if (shown != vector.scale() || vector.displayScales() != null) {
          vector.writableDisplayScales()[size - 1] = (byte) shown;
        }
        return;
      }
    }
    widen();
    appendWord(Decimals.add(vector.heap(), word / Digits.powerOfTen(scale - shown), shown));
  }

  /** The numeric {@code unscaled / 10^scale}. */
  public void appendDecimal(Int128 unscaled, int scale) {
    long low = unscaled.low();
    long limit = Digits.powerOfTen(Digits.MAX_POWER);
    if (unscaled.high() == low >> 63
        && low > -limit
        && low < limit
        && scale <= Decimals.MAX_SCALE) {
      appendDecimal(low, scale, scale);
    } else {
      widen();
      appendWord(Decimals.add(vector.heap(), unscaled, scale));
    }
  }

  public void appendRow(Vector source, int row) {
    if (source.isNull(row)) {
      appendNull();
    } else if (vector.kind().isBytes() || (vector.isCoded() && source.isCoded())) {
      appendWord(copy(source.heap(), source.code(row)));
    } else if (vector.kind() != Kind.NUMERIC) {
      appendWord(source.words()[row]);
    } else if (source.isCoded()) {
      appendNumeric(source.numeric(row));
    } else {
      appendDecimal(source.words()[row], source.scale(), source.displayScale(row));
    }
  }

  /** The first rows of a vector. */
  public void append(Vector source, int count) {
    vector.ensureCapacity(size + count);
    if (vector.kind().isBytes()) {
      appendStrings(source, count);
      return;
    }
    if (source.isCoded()
        || vector.isCoded()
        || !raiseScale(source.scale())
        || vector.scale() != source.scale()) {
      for (int row = 0; row < count; row++) {
        appendRow(source, row);
      }
      return;
    }
    System.arraycopy(source.words(), 0, vector.words(), size, count);
    boolean[] nulls = source.nulls();
    if (nulls != null) {
      System.arraycopy(nulls, 0, vector.writableNulls(), size, count);
    }
    byte[] shown = source.displayScales();
    if (shown != null) {
      System.arraycopy(shown, 0, vector.writableDisplayScales(), size, count);
    } else if (vector.displayScales() != null) {
      Arrays.fill(vector.writableDisplayScales(), size, size + count, (byte) source.scale());
    }
    extendBounds(source, count);
    size += count;
  }

  private void appendStrings(Vector source, int count) {
    long[] from = source.words();
    long[] to = vector.words();
    boolean[] nulls = source.nulls();
    Heap heap = source.heap();
    boolean done = nulls == null && heap == lastDictionary && translate(from, count, to, size);
    for (int row = 0; !done && row < count; row++) {
      if (nulls != null && nulls[row]) {
        vector.setNull(size + row);
      } else {
        to[size + row] = copy(heap, (int) from[row]);
      }
    }
    size += count;
  }

  /** Tells whether every code of the last dictionary had been copied already. */
  private boolean translate(long[] from, int count, long[] to, int at) {
    int[] codes = copiedCodes;
    int all = 0;
    for (int row = 0; row < count; row++) {
      int code = codes[(int) from[row]] - 1;
      to[at + row] = code;
      all |= code;
    }
    return all >= 0;
  }

  private void extendBounds(Vector source, int count) {
    var bounds = new Bounds(source.min(), source.max());
    if (!bounds.isKnown()) {
      bounds = Bounds.find(source, count);
    }
    if (bounds.min() <= bounds.max()) {
      include(bounds.min(), bounds.max());
    }
  }

  private void include(long min, long max) {
    if (hasValues) {
      vector.setBounds(Math.min(min, vector.min()), Math.max(max, vector.max()));
    } else {
      vector.setBounds(min, max);
      hasValues = true;
    }
  }

  private int copy(Heap source, int code) {
    if (!source.isDictionary()) {
      return vector.heap().add(source, code);
    }
    if (source != lastDictionary) {
      lastDictionary = source;
      copiedCodes = new int[source.size()];
    }
    if (copiedCodes[code] == 0) {
      copiedCodes[code] = vector.heap().add(source, code) + 1;
    }
    return copiedCodes[code] - 1;
  }

  /** Rescales the compact values to at least that scale, unless one would overflow. */
  private boolean raiseScale(int scale) {
    if (scale <= vector.scale()) {
      return true;
    }
    if (hasValues) {
      long factor = Digits.powerOfTen(scale - vector.scale());
      if (!Decimals.fitsTimes(vector.min(), factor) || !Decimals.fitsTimes(vector.max(), factor)) {
        return false;
      }
      vector.writableDisplayScales();
      long[] words = vector.words();
      for (int row = 0; row < size; row++) {
        words[row] *= factor;
      }
      vector.setBounds(vector.min() * factor, vector.max() * factor);
    }
    vector.setScale(scale);
    return true;
  }

  private void widen() {
    if (vector.isCoded()) {
      return;
    }
    var compact = new Vector(Kind.NUMERIC, size);
    compact.slice(vector, 0, size);
    int count = size;
    clear();
    vector.writableHeap();
    for (int row = 0; row < count; row++) {
      appendRow(compact, row);
    }
  }
}
