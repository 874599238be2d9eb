package px.executor.cache;

import com.google.common.math.LongMath;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/**
 * Words in as few whole bytes as their spread allows: each is {@code min + step * code}.
 *
 * <p>The loops are repeated for each width so that the JIT compiles each over one array type. They
 * do not branch on the data: every row is written, and the count moves on if the row stays. A
 * {@code find} appends the rows of a run to a list, and a {@code keep} shrinks a list.
 */
public abstract sealed class Packed {
  private static final int MOST_MARKS = 1 << Short.SIZE;

  private static final int MOST_BITMAP_DISTANCE = 1 << 29;
  private static final VarHandle CHAR =
      MethodHandles.byteArrayViewVarHandle(char[].class, ByteOrder.LITTLE_ENDIAN);

  final long min;
  final long max;
  final long step;

  private Packed(long min, long max, long step) {
    this.min = min;
    this.max = max;
    this.step = step;
  }

  static Packed of(long[] words, int count) {
    long min = count == 0 ? 0 : words[0];
    long max = min;
    for (int row = 0; row < count; row++) {
      min = Math.min(min, words[row]);
      max = Math.max(max, words[row]);
    }
    if (min == max) {
      return new Constant(min);
    }
    if (max - min < 0) {
      return new Longs(words, count, min, max);
    }
    long step = max - min <= 0xff ? 1 : commonStep(words, count, min, max);
    long highestCode = (max - min) / step;
    if (highestCode <= 0xff) {
      return new Bytes(words, count, min, max, step);
    } else if (highestCode <= 0xffff) {
      return new Shorts(words, count, min, max, step);
    } else if (highestCode <= 0xffff_ffffL) {
      return new Ints(words, count, min, max, step);
    }
    return new Longs(words, count, min, max);
  }

  /** Whole units in a decimal, whole seconds in a timestamp, a {@code real} in a double's bits. */
  private static long commonStep(long[] words, int count, long min, long max) {
    long step = max - min;
    for (int row = 0; row < count && step > 1; row++) {
      long rest = (words[row] - min) % step;
      if (rest != 0) {
        step = LongMath.gcd(step, rest);
      }
    }
    return step;
  }

  public final long min() {
    return min;
  }

  public final long max() {
    return max;
  }

  /** The word that a code stands for. */
  public final long word(int code) {
    return min + step * code;
  }

  /** How many codes there can be, if they are few enough to be marked in a table; otherwise 0. */
  public final int markableCodes() {
    long spread = max - min;
    return spread >= 0 && spread / step < MOST_MARKS ? (int) (spread / step) + 1 : 0;
  }

  public abstract void unpack(int from, int count, long[] out);

  public abstract void gather(int[] rows, int count, long[] out);

  /** For a range that meets the bounds. */
  public int findBetween(int from, int to, long low, long high, int[] rows, int found) {
    return findCodes(from, to, codeAtOrAbove(low), codeAtOrBelow(high), rows, found);
  }

  /** For a range that meets the bounds. */
  public int keepBetween(long low, long high, int[] rows, int count) {
    return keepCodes(codeAtOrAbove(low), codeAtOrBelow(high), rows, count);
  }

  /** Given a 0 or a 1 for each of the {@link #markableCodes}. */
  public int findMarked(int from, int to, byte[] marks, int[] rows, int found) {
    throw new IllegalStateException("too many codes to mark");
  }

  /** Given a 0 or a 1 for each of the {@link #markableCodes}. */
  public int keepMarked(byte[] marks, int[] rows, int count) {
    throw new IllegalStateException("too many codes to mark");
  }

  /** Whether {@link #findInBitmap} can use the codes as they are. */
  public final boolean indexesBitmap(long first) {
    return (this instanceof Shorts || this instanceof Ints)
        && step == 1
        && max - min < MOST_BITMAP_DISTANCE
        && Math.abs((double) min - first) < MOST_BITMAP_DISTANCE;
  }

  /**
   * Finds the words whose bit is set, in a bitmap that starts at {@code first} and ends with a
   * clear bit.
   */
  public final int findInBitmap(
      int from, int to, long[] bitmap, long first, int[] rows, int found) {
    return findBits(from, to, bitmap, (int) (min - first), rows, found);
  }

  int findBits(int from, int to, long[] bitmap, int base, int[] rows, int found) {
    throw new IllegalStateException("these codes do not index a bitmap");
  }

  private static int bit(long[] bitmap, int position) {
    int within = Math.min(position & Integer.MAX_VALUE, Long.SIZE * bitmap.length - 1);
    return (int) (bitmap[within >>> 6] >>> within) & 1;
  }

  final long highestCode() {
    return codeOf(max);
  }

  /** Appends every row of the run. */
  public static int findAll(int from, int to, int[] rows, int found) {
    for (int i = 0; i < to - from; i++) {
      rows[found + i] = from + i;
    }
    return found + to - from;
  }

  abstract long retainedBytes();

  abstract int findCodes(int from, int to, long lowest, long highest, int[] rows, int found);

  abstract int keepCodes(long lowest, long highest, int[] rows, int count);

  final long codeOf(long word) {
    return step == 1 ? word - min : (word - min) / step;
  }

  long codeAtOrAbove(long word) {
    return Math.ceilDiv(Math.max(word, min) - min, step);
  }

  long codeAtOrBelow(long word) {
    return codeOf(Math.min(word, max));
  }

  private static final class Constant extends Packed {
    Constant(long word) {
      super(word, word, 1);
    }

    @Override
    long retainedBytes() {
      return 0;
    }

    @Override
    public void unpack(int from, int count, long[] out) {
      Arrays.fill(out, 0, count, min);
    }

    @Override
    public void gather(int[] rows, int count, long[] out) {
      unpack(0, count, out);
    }

    @Override
    int findCodes(int from, int to, long lowest, long highest, int[] rows, int found) {
      return findAll(from, to, rows, found);
    }

    @Override
    int keepCodes(long lowest, long highest, int[] rows, int count) {
      return count;
    }

    @Override
    public int findMarked(int from, int to, byte[] marks, int[] rows, int found) {
      return marks[0] == 0 ? found : findAll(from, to, rows, found);
    }

    @Override
    public int keepMarked(byte[] marks, int[] rows, int count) {
      return marks[0] * count;
    }
  }

  private static final class Bytes extends Packed {
    private final byte[] codes;

    Bytes(long[] words, int count, long min, long max, long step) {
      super(min, max, step);
      codes = new byte[count];
      for (int row = 0; row < count; row++) {
        codes[row] = (byte) codeOf(words[row]);
      }
    }

    @Override
    long retainedBytes() {
      return (long) Byte.BYTES * codes.length;
    }

    @Override
    public void unpack(int from, int count, long[] out) {
      for (int i = 0; i < count; i++) {
        out[i] = min + step * (codes[from + i] & 0xff);
      }
    }

    @Override
    public void gather(int[] rows, int count, long[] out) {
      for (int i = 0; i < count; i++) {
        out[i] = min + step * (codes[rows[i]] & 0xff);
      }
    }

    @Override
    int findCodes(int from, int to, long lowest, long highest, int[] rows, int found) {
      int low = (int) lowest;
      int high = (int) highest;
      int done = highestCode() <= Byte.MAX_VALUE ? from + Lanes.wholeBlocks(to - from) : from;
      found = Lanes.findBytes(codes, from, done, low, high, rows, found);
      for (int row = done; row < to; row++) {
        int code = codes[row] & 0xff;
        rows[found] = row;
        found += (~((code - low) | (high - code)) >>> 31);
      }
      return found;
    }

    @Override
    int keepCodes(long lowest, long highest, int[] rows, int count) {
      int low = (int) lowest;
      int high = (int) highest;
      int kept = 0;
      for (int i = 0; i < count; i++) {
        int row = rows[i];
        int code = codes[row] & 0xff;
        rows[kept] = row;
        kept += (~((code - low) | (high - code)) >>> 31);
      }
      return kept;
    }

    @Override
    public int findMarked(int from, int to, byte[] marks, int[] rows, int found) {
      for (int row = from; row < to; row++) {
        rows[found] = row;
        found += marks[codes[row] & 0xff];
      }
      return found;
    }

    @Override
    public int keepMarked(byte[] marks, int[] rows, int count) {
      int kept = 0;
      for (int i = 0; i < count; i++) {
        int row = rows[i];
        rows[kept] = row;
        kept += marks[codes[row] & 0xff];
      }
      return kept;
    }
  }

  private static final class Shorts extends Packed {
    /** Two bytes a code, so that {@link Lanes} can read four at a time. */
    private final byte[] codes;

    Shorts(long[] words, int count, long min, long max, long step) {
      super(min, max, step);
      codes = new byte[Short.BYTES * count];
      for (int row = 0; row < count; row++) {
        CHAR.set(codes, Short.BYTES * row, (char) codeOf(words[row]));
      }
    }

    private int code(int row) {
      return (char) CHAR.get(codes, Short.BYTES * row);
    }

    @Override
    int findBits(int from, int to, long[] bitmap, int base, int[] rows, int found) {
      for (int row = from; row < to; row++) {
        rows[found] = row;
        found += bit(bitmap, base + code(row));
      }
      return found;
    }

    @Override
    long retainedBytes() {
      return codes.length;
    }

    @Override
    public void unpack(int from, int count, long[] out) {
      for (int i = 0; i < count; i++) {
        out[i] = min + step * code(from + i);
      }
    }

    @Override
    public void gather(int[] rows, int count, long[] out) {
      for (int i = 0; i < count; i++) {
        out[i] = min + step * code(rows[i]);
      }
    }

    @Override
    int findCodes(int from, int to, long lowest, long highest, int[] rows, int found) {
      int low = (int) lowest;
      int high = (int) highest;
      int done = highestCode() <= Short.MAX_VALUE ? from + Lanes.wholeBlocks(to - from) : from;
      found = Lanes.findShorts(codes, from, done, low, high, rows, found);
      for (int row = done; row < to; row++) {
        int code = code(row);
        rows[found] = row;
        found += (~((code - low) | (high - code)) >>> 31);
      }
      return found;
    }

    @Override
    int keepCodes(long lowest, long highest, int[] rows, int count) {
      int low = (int) lowest;
      int high = (int) highest;
      int kept = 0;
      for (int i = 0; i < count; i++) {
        int row = rows[i];
        int code = code(row);
        rows[kept] = row;
        kept += (~((code - low) | (high - code)) >>> 31);
      }
      return kept;
    }

    @Override
    public int findMarked(int from, int to, byte[] marks, int[] rows, int found) {
      for (int row = from; row < to; row++) {
        rows[found] = row;
        found += marks[code(row)];
      }
      return found;
    }

    @Override
    public int keepMarked(byte[] marks, int[] rows, int count) {
      int kept = 0;
      for (int i = 0; i < count; i++) {
        int row = rows[i];
        rows[kept] = row;
        kept += marks[code(row)];
      }
      return kept;
    }
  }

  private static final class Ints extends Packed {
    private final int[] codes;

    Ints(long[] words, int count, long min, long max, long step) {
      super(min, max, step);
      codes = new int[count];
      for (int row = 0; row < count; row++) {
        codes[row] = (int) codeOf(words[row]);
      }
    }

    @Override
    int findBits(int from, int to, long[] bitmap, int base, int[] rows, int found) {
      for (int row = from; row < to; row++) {
        rows[found] = row;
        found += bit(bitmap, base + codes[row]);
      }
      return found;
    }

    @Override
    long retainedBytes() {
      return (long) Integer.BYTES * codes.length;
    }

    @Override
    public void unpack(int from, int count, long[] out) {
      for (int i = 0; i < count; i++) {
        out[i] = min + step * (codes[from + i] & 0xffff_ffffL);
      }
    }

    @Override
    public void gather(int[] rows, int count, long[] out) {
      for (int i = 0; i < count; i++) {
        out[i] = min + step * (codes[rows[i]] & 0xffff_ffffL);
      }
    }

    @Override
    int findCodes(int from, int to, long lowest, long highest, int[] rows, int found) {
      long low = lowest;
      long high = highest;
      for (int row = from; row < to; row++) {
        long code = codes[row] & 0xffff_ffffL;
        rows[found] = row;
        found += (int) (~((code - low) | (high - code)) >>> 63);
      }
      return found;
    }

    @Override
    int keepCodes(long lowest, long highest, int[] rows, int count) {
      long low = lowest;
      long high = highest;
      int kept = 0;
      for (int i = 0; i < count; i++) {
        int row = rows[i];
        long code = codes[row] & 0xffff_ffffL;
        rows[kept] = row;
        kept += (int) (~((code - low) | (high - code)) >>> 63);
      }
      return kept;
    }
  }

  /** Here the codes are the words themselves. */
  private static final class Longs extends Packed {
    private final long[] words;

    Longs(long[] words, int count, long min, long max) {
      super(min, max, 1);
      this.words = Arrays.copyOf(words, count);
    }

    @Override
    long retainedBytes() {
      return (long) Long.BYTES * words.length;
    }

    @Override
    public void unpack(int from, int count, long[] out) {
      System.arraycopy(words, from, out, 0, count);
    }

    @Override
    public void gather(int[] rows, int count, long[] out) {
      for (int i = 0; i < count; i++) {
        out[i] = words[rows[i]];
      }
    }

    @Override
    long codeAtOrAbove(long word) {
      return word;
    }

    @Override
    long codeAtOrBelow(long word) {
      return word;
    }

    @Override
    int findCodes(int from, int to, long lowest, long highest, int[] rows, int found) {
      for (int row = from; row < to; row++) {
        rows[found] = row;
        found += atMostUnsigned(words[row] - lowest, highest - lowest);
      }
      return found;
    }

    @Override
    int keepCodes(long lowest, long highest, int[] rows, int count) {
      int kept = 0;
      for (int i = 0; i < count; i++) {
        int row = rows[i];
        rows[kept] = row;
        kept += atMostUnsigned(words[row] - lowest, highest - lowest);
      }
      return kept;
    }

    /** 1 unless {@code limit - value} borrows. */
    private static int atMostUnsigned(long value, long limit) {
      return (int) (~((~limit & value) | (~(limit ^ value) & (limit - value))) >>> 63);
    }
  }
}
