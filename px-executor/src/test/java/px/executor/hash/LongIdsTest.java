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
import px.plan.Kind;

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

  @ParameterizedTest
  @ValueSource(longs = {3, 100_000, Long.MAX_VALUE})
  void keysInOrderKeepTheirIdsWhenTheOrderEnds(long range) {
    var random = new SplittableRandom(range);
    long[] sorted = random.longs(4 * Batch.CAPACITY, -range, range).sorted().toArray();
    long[] distinct = Arrays.stream(sorted).distinct().toArray();
    var table = LongIds.ofClusteredKeys();
    int[] ids = new int[Batch.CAPACITY];
    for (int batch : new int[] {0, 1, 2, 1, 3, 0}) {
      long[] keys = Arrays.copyOfRange(sorted, batch * ids.length, (batch + 1) * ids.length);
      table.assign(keys, null, ids.length, ids, new int[ids.length]);
      assertThat(Arrays.stream(ids).mapToLong(id -> distinct[id]).toArray()).isEqualTo(keys);
    }
    assertThat(table.keys(Kind.INT8).words()).isEqualTo(distinct);
  }
}
