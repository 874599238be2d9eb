package px.executor.cache;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.BitSet;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PackedTest {
  private static final long[] SPREADS = {1, 127, 255, 32_767, 65_535, 300_000, 1L << 40};

  @Test
  void findsTheRowsOfARangeAtEveryWidth() {
    var random = new Random(1);
    for (int round = 0; round < 700; round++) {
      long[] words = words(random, round);
      long a = words[random.nextInt(words.length)] - random.nextInt(2);
      long b = words[random.nextInt(words.length)];
      int from = random.nextInt(words.length);
      int[] rows = new int[words.length - from];

      int found =
          Packed.of(words, words.length)
              .findBetween(from, words.length, Math.min(a, b), Math.max(a, b), rows, 0);

      assertThat(Arrays.copyOf(rows, found))
          .isEqualTo(
              IntStream.range(from, words.length)
                  .filter(row -> words[row] >= Math.min(a, b) && words[row] <= Math.max(a, b))
                  .toArray());
    }
  }

  @Test
  void findsTheRowsInABitmapThatCoversPartOfTheirRange() {
    var random = new Random(2);
    int tried = 0;
    for (int round = 0; round < 300; round++) {
      long[] words = words(random, round);
      Packed packed = Packed.of(words, words.length);
      long first = words[0] - random.nextInt(100);
      long[] bitmap = {random.nextLong(), random.nextLong(), random.nextLong(), 0};
      BitSet set = BitSet.valueOf(bitmap);
      if (packed.indexesBitmap(first)) {
        tried++;
        int[] rows = new int[words.length];
        int found = packed.findInBitmap(0, words.length, bitmap, first, rows, 0);
        assertThat(Arrays.copyOf(rows, found))
            .isEqualTo(
                IntStream.range(0, words.length)
                    .filter(row -> words[row] >= first && set.get((int) (words[row] - first)))
                    .toArray());
      }
    }
    assertThat(tried).isGreaterThan(50);
  }

  private static long[] words(Random random, int round) {
    long min = random.nextInt();
    long step = round % 3 == 0 ? 100 : 1;
    return random
        .longs(1 + random.nextInt(400), 0, SPREADS[round % SPREADS.length] + 1)
        .map(code -> min + step * code)
        .toArray();
  }
}
