package px.executor.cache;

import static px.executor.vector.Heap.WORD;

/**
 * Finds the codes in a range by testing all those of a 64-bit word at once. No code may use its top
 * bit, which takes the borrow of each subtraction. It is twice as fast as a code at a time.
 */
final class Lanes {
  private static final int BLOCK = Long.SIZE;
  private static final long BYTE_ONES = 0x0101_0101_0101_0101L;
  private static final long SHORT_ONES = 0x0001_0001_0001_0001L;

  /** Multiplying by these moves each lane's lowest bit to the top of the word, side by side. */
  private static final long BYTE_GATHER = 0x0102_0408_1020_4080L;

  private static final long SHORT_GATHER = 0x1000_2000_4000_8000L;

  private Lanes() {}

  /** How many of so many rows it can take. */
  static int wholeBlocks(int rows) {
    return rows & -BLOCK;
  }

  static int findBytes(byte[] codes, int from, int to, int low, int high, int[] rows, int found) {
    long tops = BYTE_ONES << 7;
    long lows = low * BYTE_ONES;
    long highs = (high * BYTE_ONES) | tops;
    for (int row = from; row < to; row += BLOCK) {
      long hits = 0;
      for (int i = 0; i < BLOCK; i += 8) {
        long word = (long) WORD.get(codes, row + i);
        long within = ((word | tops) - lows) & (highs - word) & tops;
        hits |= (((within >>> 7) * BYTE_GATHER) >>> 56) << i;
      }
      found = list(hits, row, rows, found);
    }
    return found;
  }

  static int findShorts(byte[] codes, int from, int to, int low, int high, int[] rows, int found) {
    long tops = SHORT_ONES << 15;
    long lows = low * SHORT_ONES;
    long highs = (high * SHORT_ONES) | tops;
    for (int row = from; row < to; row += BLOCK) {
      long hits = 0;
      for (int i = 0; i < BLOCK; i += 4) {
        long word = (long) WORD.get(codes, Short.BYTES * (row + i));
        long within = ((word | tops) - lows) & (highs - word) & tops;
        hits |= (((within >>> 15) * SHORT_GATHER) >>> 60) << i;
      }
      found = list(hits, row, rows, found);
    }
    return found;
  }

  /**
   * Four at a time, to spare branches; what it writes past the last hit stays within the block's
   * room.
   */
  private static int list(long hits, int first, int[] rows, int found) {
    if (hits == -1) {
      return Packed.findAll(first, first + BLOCK, rows, found);
    }
    int end = found + Long.bitCount(hits);
    for (int at = found; at < end; at += 4) {
      for (int i = 0; i < 4; i++) {
        rows[at + i] = first + Long.numberOfTrailingZeros(hits);
        hits &= hits - 1;
      }
    }
    return end;
  }
}
