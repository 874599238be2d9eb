package px.executor.vector;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import px.catalog.SqlError;
import px.catalog.SqlState;

/**
 * Byte strings end to end, each known by its code: 0, 1, 2 and so on. Entries need not be distinct.
 * Eight readable bytes follow the last one, so that kernels may work a word at a time.
 */
public final class Heap {
  public static final int PADDING = Long.BYTES;

  /** Eight bytes of an array, the first in the lowest bits. */
  public static final VarHandle WORD =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private static final int MAX_BYTES = Integer.MAX_VALUE - 64;

  /** Entries up to this long are quicker a word at a time than through the library. */
  private static final int SHORT = 32;

  private byte[] bytes;
  private int[] offsets;
  private int size;
  private boolean dictionary;

  // Computed on first use; threads that race compute the same.
  volatile long @Nullable [] hashes;
  volatile long @Nullable [] unpaddedHashes;

  public Heap() {
    this(new byte[64], new int[16], 0);
  }

  /**
   * Takes over arrays in which entry {@code i} spans {@code offsets[i]} to {@code offsets[i + 1]}.
   */
  public Heap(byte[] bytes, int[] offsets, int size) {
    this.bytes = bytes;
    this.offsets = offsets;
    this.size = size;
  }

  public int size() {
    return size;
  }

  /** Replaced when the heap grows. */
  public byte[] bytes() {
    return bytes;
  }

  public int start(int code) {
    return offsets[code];
  }

  public int end(int code) {
    return offsets[code + 1];
  }

  public int length(int code) {
    return offsets[code + 1] - offsets[code];
  }

  public int add(byte[] source, int start, int length) {
    int at = reserve(length);
    System.arraycopy(source, start, bytes, at, length);
    return commit(at + length);
  }

  public int add(byte[] source) {
    return add(source, 0, source.length);
  }

  public int add(Heap source, int code) {
    int length = source.length(code);
    int from = source.start(code);
    if (length > 2 * Long.BYTES) {
      return add(source.bytes, from, length);
    }
    int at = reserve(length);
    WORD.set(bytes, at, word(source.bytes, from));
    if (length > Long.BYTES) {
      WORD.set(bytes, at + Long.BYTES, word(source.bytes, from + Long.BYTES));
    }
    return commit(at + length);
  }

  /**
   * Makes room for an entry that is written in place, and returns where in {@link #bytes} it
   * starts.
   */
  public int reserve(int length) {
    long needed = (long) offsets[size] + length + PADDING;
    if (needed > bytes.length) {
      if (needed > MAX_BYTES) {
        throw new SqlError(
            SqlState.PROGRAM_LIMIT_EXCEEDED, "a column of an intermediate result exceeds 2 GB");
      }
      bytes = Arrays.copyOf(bytes, (int) Math.min(MAX_BYTES, Math.max(needed, 2L * bytes.length)));
    }
    return offsets[size];
  }

  /** Ends the entry begun by {@link #reserve}, and returns its code. */
  public int commit(int end) {
    if (size + 2 > offsets.length) {
      offsets = Arrays.copyOf(offsets, 2 * (size + 2));
    }
    offsets[size + 1] = end;
    return size++;
  }

  public void clear() {
    size = 0;
  }

  /**
   * Declares that the heap will never change and that its entries recur, so that work on an entry
   * is worth remembering under the heap's identity.
   */
  public Heap asDictionary() {
    dictionary = true;
    return this;
  }

  public boolean isDictionary() {
    return dictionary;
  }

  public boolean sameBytes(int code, Heap other, int otherCode) {
    int length = length(code);
    if (length != other.length(otherCode)) {
      return false;
    }
    int mine = start(code);
    int theirs = other.start(otherCode);
    if (length > SHORT) {
      return Arrays.equals(bytes, mine, mine + length, other.bytes, theirs, theirs + length);
    }
    long difference = 0;
    for (; length >= Long.BYTES; length -= Long.BYTES, mine += Long.BYTES, theirs += Long.BYTES) {
      difference |= word(bytes, mine) ^ word(other.bytes, theirs);
    }
    long tail = word(bytes, mine) ^ word(other.bytes, theirs);
    return (difference | (tail & ((1L << (Byte.SIZE * length)) - 1))) == 0;
  }

  private static long word(byte[] source, int at) {
    return (long) WORD.get(source, at);
  }

  public String text(int code) {
    return new String(bytes, start(code), length(code), StandardCharsets.UTF_8);
  }

  public long retainedBytes() {
    return bytes.length + (long) Integer.BYTES * offsets.length;
  }
}
