package px.plan.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/** A reusable, growing run of bytes to which values are appended. Integers are big-endian. */
public final class ValueBuffer {
  /** PostgreSQL's own limit on a value or a message. */
  private static final int MAX_LENGTH = (1 << 30) - 1;

  /** Room past the end, so that a whole word can be stored for the sake of its first bytes. */
  private static final int SLACK = Long.BYTES;

  private static final int EIGHT_DIGITS = 100_000_000;
  private static final VarHandle SHORT = view(short[].class);
  private static final VarHandle INT = view(int[].class);
  private static final VarHandle LONG = view(long[].class);
  private static final byte[] HEX_DIGITS = "0123456789abcdef".getBytes(UTF_8);
  private static final short[] DIGIT_PAIRS = new short[100];

  static {
    for (int i = 0; i < 100; i++) {
      DIGIT_PAIRS[i] = (short) (('0' + i / 10) << 8 | ('0' + i % 10));
    }
  }

  private byte[] bytes = new byte[64];
  private int length;
  private final int limit;

  public ValueBuffer() {
    this(MAX_LENGTH);
  }

  /** A buffer that is out of memory past so many bytes. */
  public ValueBuffer(long limit) {
    this.limit = (int) Math.min(limit, MAX_LENGTH);
  }

  private static VarHandle view(Class<?> type) {
    return MethodHandles.byteArrayViewVarHandle(type, ByteOrder.BIG_ENDIAN);
  }

  public static short shortAt(byte[] source, int offset) {
    return (short) SHORT.get(source, offset);
  }

  public static int intAt(byte[] source, int offset) {
    return (int) INT.get(source, offset);
  }

  public static long longAt(byte[] source, int offset) {
    return (long) LONG.get(source, offset);
  }

  /** The backing array, valid until the next append. */
  public byte[] array() {
    return bytes;
  }

  public int length() {
    return length;
  }

  public void truncate(int newLength) {
    length = newLength;
  }

  public void clear() {
    length = 0;
  }

  /** Appends bytes for the caller to fill, and returns where they start. */
  public int extend(int count) {
    int start = length;
    if (count > bytes.length - SLACK - start) {
      grow((long) start + count);
    }
    length = start + count;
    return start;
  }

  private void grow(long needed) {
    if (needed > limit) {
      throw Errors.outOfMemory();
    }
    bytes = Arrays.copyOf(bytes, Math.clamp(2L * bytes.length, (int) needed, limit) + SLACK);
  }

  public void put(int value) {
    int at = extend(1);
    bytes[at] = (byte) value;
  }

  public void put(byte[] source) {
    put(source, 0, source.length);
  }

  public void put(byte[] source, int from, int to) {
    int at = extend(to - from);
    System.arraycopy(source, from, bytes, at, to - from);
  }

  public void putAscii(String text) {
    int at = extend(text.length());
    for (int i = 0; i < text.length(); i++) {
      bytes[at + i] = (byte) text.charAt(i);
    }
  }

  public void repeat(int value, int count) {
    if (count > 0) {
      int at = extend(count);
      Arrays.fill(bytes, at, at + count, (byte) value);
    }
  }

  public void putShort(int value) {
    int at = extend(Short.BYTES);
    SHORT.set(bytes, at, (short) value);
  }

  public void putInt(int value) {
    setInt(extend(Integer.BYTES), value);
  }

  public void setInt(int offset, int value) {
    INT.set(bytes, offset, value);
  }

  public void putLong(long value) {
    int at = extend(Long.BYTES);
    LONG.set(bytes, at, value);
  }

  /** In decimal, with a minus sign if negative. */
  public void putDecimal(long value) {
    if (value >= 0) {
      putDigits(value, Digits.digitCount(value));
    } else if (value == Long.MIN_VALUE) {
      putAscii("-9223372036854775808");
    } else {
      put('-');
      putDigits(-value, Digits.digitCount(-value));
    }
  }

  /** A value that is not negative, with leading zeros up to the width. */
  public void putPadded(long value, int width) {
    putDigits(value, Math.max(width, Digits.digitCount(value)));
  }

  public void putTwoDigits(int value) {
    putShort(DIGIT_PAIRS[value]);
  }

  /** Three numbers of two digits with a separator between them, as in a date or a time. */
  void putTriple(int first, int second, int third, char separator) {
    long separators = (long) separator << 40 | (long) separator << 16;
    putLong(
        (long) DIGIT_PAIRS[first] << 48
            | (long) DIGIT_PAIRS[second] << 24
            | DIGIT_PAIRS[third]
            | separators);
  }

  /** Exactly {@code count} digits of a value that has no more than that. */
  public void putDigits(long value, int count) {
    if (count > Long.BYTES) {
      long higher = value / EIGHT_DIGITS;
      putDigits(higher, count - Long.BYTES);
      putLong(eightDigits(value - higher * EIGHT_DIGITS));
    } else {
      int at = extend(count);
      LONG.set(bytes, at, eightDigits(value) << (Byte.SIZE * (Long.BYTES - count)));
    }
  }

  /** Splits into fours, twos and then single digits, each step in all lanes of a word at once. */
  private static long eightDigits(long value) {
    long upper = (value * 109_951_163) >>> 40;
    long fours = upper << 32 | (value - upper * 10_000);
    long hundreds = ((fours * 10_486) >>> 20) & 0x0000_007F_0000_007FL;
    long twos = hundreds << 16 | (fours - hundreds * 100);
    long tens = ((twos * 103) >>> 10) & 0x000F_000F_000F_000FL;
    return tens << 8 | (twos - tens * 10) | 0x3030_3030_3030_3030L;
  }

  public void putHex(byte[] source, int from, int to) {
    int at = extend(2 * (to - from));
    for (int i = from; i < to; i++) {
      bytes[at++] = HEX_DIGITS[source[i] >> 4 & 15];
      bytes[at++] = HEX_DIGITS[source[i] & 15];
    }
  }

  public byte[] toByteArray() {
    return Arrays.copyOf(bytes, length);
  }

  @Override
  public String toString() {
    return new String(bytes, 0, length, UTF_8);
  }
}
