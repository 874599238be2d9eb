package px.executor.cache;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.BitSet;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class KeyIndexTest {
  @Test
  void marksExactlyTheRowsWhoseWordsAreKeys() {
    var random = new SplittableRandom(7);
    for (int trial = 0; trial < 60; trial++) {
      int size = random.nextInt(2048, trial % 4 == 0 ? 140_000 : 5_000);
      int spread = random.nextInt(300, trial % 3 == 0 ? 400 : 60_000);
      long lowest = trial % 5 == 0 ? Long.MIN_VALUE + 100_000 : random.nextInt(-99_999, 99_999);
      long[] words = random.longs(size, lowest, lowest + spread).toArray();
      if (trial % 2 == 0) {
        Arrays.sort(words);
      }
      long firstKey = lowest + random.nextInt(-200, spread - 1);
      long[] keys = random.longs(random.nextInt(4, 4 + spread / 32)).toArray();
      BitSet isKey = BitSet.valueOf(keys);
      var expected = new BitSet();
      for (int row = 0; row < size; row++) {
        expected.set(row, words[row] >= firstKey && isKey.get((int) (words[row] - firstKey)));
      }

      long[] rowBits = new long[size / Long.SIZE + 2];
      int marked = new KeyIndex(Packed.of(words, size), size).mark(keys, firstKey, rowBits);

      assertThat(BitSet.valueOf(rowBits)).as("trial %d", trial).isEqualTo(expected);
      assertThat(marked).isEqualTo(expected.cardinality());
    }
  }
}
