package px.executor.kernel;

import static px.executor.vector.Heap.WORD;

import java.util.Arrays;

/** Walks and searches valid UTF-8, in arrays that have a heap's padding after the text. */
final class Utf8 {
  private static final long ONES = 0x0101010101010101L;
  private static final long HIGH_BITS = 0x8080808080808080L;

  private Utf8() {}

  private static boolean continues(byte value) {
    return (value & 0xC0) == 0x80;
  }

  /** In characters. */
  static int length(byte[] bytes, int from, int to) {
    int length = to - from;
    for (int at = from; at < to; at += Long.BYTES) {
      long word = (long) WORD.get(bytes, at);
      long continuations = word & ~(word << 1) & HIGH_BITS;
      length -= Long.bitCount(continuations << (8 * Math.max(0, at + Long.BYTES - to)));
    }
    return length;
  }

  /** Where the text goes on after so many characters, or its end if it has fewer. */
  static int skip(byte[] bytes, int from, int to, long characters) {
    if (characters > 0
        && characters <= Math.min(Long.BYTES, to - from)
        && ((long) WORD.get(bytes, from) & HIGH_BITS) == 0) {
      return from + (int) characters;
    }
    int at = from;
    for (long left = characters; left > 0 && at < to; left--) {
      at = next(bytes, at, to);
    }
    return at;
  }

  /** May overwrite the target's padding. */
  static void copy(byte[] bytes, int from, int to, byte[] target, int at) {
    if (to - from <= Long.BYTES) {
      WORD.set(target, at, (long) WORD.get(bytes, from));
    } else {
      System.arraycopy(bytes, from, target, at, to - from);
    }
  }

  static int next(byte[] bytes, int from, int to) {
    int at = from + 1;
    while (at < to && continues(bytes[at])) {
      at++;
    }
    return at;
  }

  /** The start of the character that ends at a position. */
  static int previous(byte[] bytes, int from, int end) {
    int at = end - 1;
    while (at > from && continues(bytes[at])) {
      at--;
    }
    return at;
  }

  /**
   * Where the needle first occurs, or -1. Tries its first and last bytes at eight places at once.
   */
  static int indexOf(byte[] bytes, int from, int to, byte[] needle, int needleFrom, int needleTo) {
    int length = needleTo - needleFrom;
    if (length == 0) {
      return from;
    }
    long first = ONES * (needle[needleFrom] & 0xff);
    long last = ONES * (needle[needleTo - 1] & 0xff);
    int lastStart = to - length;
    for (int at = from; ; at++) {
      at = findEnds(bytes, at, lastStart, first, last, length - 1);
      if (at > lastStart) {
        return -1;
      }
      if (Arrays.equals(bytes, at, at + length, needle, needleFrom, needleTo)) {
        return at;
      }
    }
  }

  /** The first place with one byte there and another so far on; past the last place if none. */
  private static int findEnds(
      byte[] bytes, int from, int lastStart, long first, long last, int gap) {
    int end = lastStart + 1;
    for (int at = from; at < end; at += Long.BYTES) {
      long differences =
          ((long) WORD.get(bytes, at) ^ first) | ((long) WORD.get(bytes, at + gap) ^ last);
      long matches = (differences - ONES) & ~differences & HIGH_BITS;
      if (matches != 0) {
        return at + Long.numberOfTrailingZeros(matches) / 8;
      }
    }
    return end;
  }
}
