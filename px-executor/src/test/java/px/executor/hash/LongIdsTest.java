package px.executor.hash;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import px.executor.vector.Batch;

class LongIdsTest {
  /** The ranges keep keys in pages, move them to a hash table and back, and hash them for good. */
  @ParameterizedTest
  @ValueSource(longs = {10, 100_000, 1_500_000, 1L << 40, Long.MAX_VALUE})
  void numbersKeysInTheOrderThatItMeetsThem(long range) {
    var random = new SplittableRandom(range);
    var table = new LongIds();
    Map<Long, Integer> expected = new HashMap<>();
    int[] ids = new int[Batch.CAPACITY];
    int[] fresh = new int[Batch.CAPACITY];
    for (int round = 0; round < 300; round++) {
      long[] keys = random.longs(Batch.CAPACITY, -range, range).toArray();
      boolean[] nulls = new boolean[Batch.CAPACITY];
      nulls[random.nextInt(Batch.CAPACITY)] = true;
      int before = expected.size();

      int added = table.assign(keys, nulls, Batch.CAPACITY, ids, fresh);

      int[] expectedIds = new int[Batch.CAPACITY];
      Arrays.setAll(
          expectedIds,
          row -> expected.computeIfAbsent(nulls[row] ? null : keys[row], _ -> expected.size()));
      assertThat(ids).isEqualTo(expectedIds);
      assertThat(IntStream.range(0, added).map(i -> ids[fresh[i]]).toArray())
          .isEqualTo(IntStream.range(before, expected.size()).toArray());
    }
  }
}
