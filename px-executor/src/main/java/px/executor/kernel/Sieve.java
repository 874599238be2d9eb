package px.executor.kernel;

import java.util.Arrays;

/**
 * Finds where in a long run of bytes a needle may be, by its first, middle and last bytes. It
 * copies a window three times, once shifted for each of those, because the compiler vectorises a
 * loop only if its arrays share one index.
 */
final class Sieve {
  static final int NONE = Integer.MAX_VALUE;

  private static final int WINDOW = 4096;
  private static final byte[] ZEROS = new byte[WINDOW];

  private final byte[] marks = new byte[WINDOW];
  private final byte[] middles = new byte[WINDOW];
  private final byte[] lasts = new byte[WINDOW];
  private byte[] text = ZEROS;
  private byte[] needle = ZEROS;

  // Positions at which the needle could start.
  private int end;
  private int windowStart;
  private int windowEnd;

  /** Starts on a needle that is not empty, in the text up to a position. */
  void start(byte[] bytes, int to, byte[] wanted) {
    text = bytes;
    needle = wanted;
    end = to - wanted.length + 1;
    windowEnd = 0;
  }

  /** The first candidate at or after a position. */
  int next(int from) {
    for (int at = from; at < end; at = windowEnd) {
      if (at >= windowEnd || at < windowStart) {
        mark(at, Math.min(WINDOW, end - at));
      }
      int found =
          Arrays.mismatch(
              marks, at - windowStart, windowEnd - windowStart, ZEROS, 0, windowEnd - at);
      if (found >= 0) {
        return at + found;
      }
    }
    return NONE;
  }

  private void mark(int from, int count) {
    int middle = needle.length / 2;
    int last = needle.length - 1;
    System.arraycopy(text, from, marks, 0, count);
    System.arraycopy(text, from + middle, middles, 0, count);
    System.arraycopy(text, from + last, lasts, 0, count);
    mark(marks, needle[0], middles, needle[middle], lasts, needle[last], count);
    windowStart = from;
    windowEnd = from + count;
  }

  private static void mark(byte[] x, byte a, byte[] y, byte b, byte[] z, byte c, int count) {
    for (int i = 0; i < count; i++) {
      int difference = (x[i] ^ a) | (y[i] ^ b) | (z[i] ^ c);
      x[i] = (byte) ((difference - 1) & ~difference & 0x80);
    }
  }
}
