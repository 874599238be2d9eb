package px.executor.cache;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import px.executor.vector.Batch;
import px.executor.vector.Values;
import px.executor.vector.Vector;
import px.executor.vector.VectorBuilder;
import px.plan.Kind;

class ChunkTest {
  private static final List<String> WORDS =
      List.of("quick", "deposits", "señor", "a", "instructions", "of", "日本", "\0", "regular");

  private final Random random = new Random(11);

  @Test
  void rangesOverPackedWordsKeepWhatPlainComparisonsKeep() {
    for (int trial = 0; trial < 2000; trial++) {
      long base = random.nextBoolean() ? random.nextLong() : random.nextInt(100) - 50;
      long step = random.nextBoolean() ? 1 : 1 + random.nextInt(1000);
      int shift = random.nextInt(Long.SIZE + 1);
      long[] words =
          random.longs(50).map(x -> base + (shift == Long.SIZE ? 0 : x >>> shift) * step).toArray();
      long one = words[random.nextInt(words.length)] + random.nextInt(3) - 1;
      long other = random.nextInt(4) == 0 ? random.nextLong() : words[random.nextInt(words.length)];
      checkRange(words, Math.min(one, other), Math.max(one, other));
    }
  }

  private static void checkRange(long[] words, long low, long high) {
    Packed packed = Packed.of(words, words.length);
    long[] unpacked = new long[words.length];
    packed.unpack(0, words.length, unpacked);
    assertThat(unpacked).isEqualTo(words);
    if (low <= packed.max() && high >= packed.min()) {
      int[] expected =
          IntStream.range(0, words.length)
              .filter(i -> low <= words[i] && words[i] <= high)
              .toArray();
      int[] rows = new int[words.length];
      int found = packed.findBetween(0, words.length, low, high, rows, 0);
      assertThat(Arrays.copyOf(rows, found)).isEqualTo(expected);
      int kept = packed.keepBetween(low, high, rows, Packed.findAll(0, words.length, rows, 0));
      assertThat(Arrays.copyOf(rows, kept)).isEqualTo(expected);
    }
  }

  @Test
  void wordsTakeTheBytesThatTheirSpreadNeeds() {
    assertThat(bytesPerWord(_ -> 7L)).isZero();
    assertThat(bytesPerWord(i -> 1_000_000L + i % 50 * 100)).isEqualTo(1);
    assertThat(bytesPerWord(i -> i * 1_000_000L)).isEqualTo(2);
    assertThat(bytesPerWord(i -> (long) i * i)).isEqualTo(4);
    assertThat(bytesPerWord(_ -> random.nextLong())).isEqualTo(8);
  }

  private static long bytesPerWord(IntFunction<Long> word) {
    long[] words = IntStream.range(0, 1000).mapToLong(word::apply).toArray();
    return Packed.of(words, words.length).retainedBytes() / words.length;
  }

  @Test
  void equalSetsOfRecurringStringsShareOneDictionary() {
    Chunk one = checked(strings(5000, row -> WORDS.get(row % WORDS.size()).getBytes(UTF_8)));
    Chunk other = checked(strings(900, row -> WORDS.get(row * 2 % WORDS.size()).getBytes(UTF_8)));
    assertThat(requireNonNull(one.dictionary())).isSameAs(other.dictionary());
  }

  @Test
  void proseShrinksToUnderHalfAndRareBytesSurvive() {
    VectorBuilder prose =
        strings(
            20_000,
            row ->
                row % 500 == 7
                    ? noise(row % 1000 == 7 ? 0 : 300)
                    : random
                        .ints(random.nextInt(25), 0, WORDS.size())
                        .mapToObj(WORDS::get)
                        .collect(joining(" "))
                        .getBytes(UTF_8));
    var heap = prose.vector().heap();
    assertThat(checked(prose).retainedBytes()).isLessThan(heap.end(heap.size() - 1) / 2);
  }

  @Test
  void noiseAndHugeValuesComeBackIntact() {
    assertThat(checked(strings(20_000, _ -> noise(16))).retainedBytes()).isLessThan(20_000 * 21);
    checked(strings(60, row -> (row + " is a number. ").repeat(row * 100).getBytes(UTF_8)));
  }

  private byte[] noise(int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return bytes;
  }

  private static VectorBuilder strings(int count, IntFunction<byte[]> value) {
    var builder = new VectorBuilder(Kind.BYTEA);
    for (int row = 0; row < count; row++) {
      if (row % 13 == 5) {
        builder.appendNull();
      } else {
        byte[] bytes = value.apply(row);
        builder.appendBytes(bytes, 0, bytes.length);
      }
    }
    return builder;
  }

  /** Stores the values, and asserts that runs and scattered rows read back the same. */
  private Chunk checked(VectorBuilder values) {
    Chunk chunk = Chunk.compressed(values.vector(), values.size());
    var out = new Vector(Kind.BYTEA);
    for (int from = 0; from < values.size(); from += Batch.CAPACITY) {
      int count = Math.min(Batch.CAPACITY, values.size() - from);
      chunk.slice(from, count, out);
      assertSame(values, IntStream.range(from, from + count).toArray(), out);
      int[] rows = random.ints(count, from, from + count).sorted().toArray();
      chunk.gather(rows, count, out);
      assertSame(values, rows, out);
    }
    return chunk;
  }

  private static void assertSame(VectorBuilder values, int[] rows, Vector out) {
    assertThat(IntStream.range(0, rows.length))
        .allMatch(i -> Values.same(values.vector(), rows[i], out, i));
  }
}
