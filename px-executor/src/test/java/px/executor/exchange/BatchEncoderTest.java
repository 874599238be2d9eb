package px.executor.exchange;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import px.executor.vector.Batch;
import px.executor.vector.Heap;
import px.executor.vector.Vector;
import px.executor.vector.VectorBuilder;
import px.plan.Kind;
import px.plan.value.Numeric;

class BatchEncoderTest {
  private static final List<Kind> KINDS = List.of(Kind.INT8, Kind.NUMERIC, Kind.TEXT, Kind.FLOAT8);

  private final BatchEncoder encoder = new BatchEncoder();

  @Test
  void randomBatchesComeBackTheSame() {
    var random = new Random(1);
    var decoder = new BatchDecoder(KINDS);
    for (int round = 0; round < 300; round++) {
      int rows = 1 + random.nextInt(round % 2 == 0 ? 10 : Batch.CAPACITY);
      Batch batch = Batch.of(KINDS.stream().map(kind -> column(kind, rows, random)).toList(), rows);
      Batch decoded = decoder.decode(encoder.encode(batch));
      for (int channel = KINDS.size() - 1; channel >= 0; channel--) {
        assertThat(values(decoded.vector(channel), decoded.size()))
            .isEqualTo(values(batch.vector(channel), rows));
      }
    }
  }

  @Test
  void narrowValuesAndRepeatedTextTakeAByteEach() {
    var numbers = new Vector(Kind.INT8);
    var texts = new Vector(Kind.TEXT);
    var dictionary = new Heap();
    IntStream.range(0, 5000).forEach(i -> dictionary.add(("entry " + i).getBytes(UTF_8)));
    texts.setHeap(dictionary.asDictionary());
    for (int row = 0; row < Batch.CAPACITY; row++) {
      numbers.words()[row] = 1_000_000_000_000L + row % 200;
      texts.words()[row] = 1000 * (row % 3);
    }
    byte[] bytes = encoder.encode(Batch.of(List.of(numbers, texts), Batch.CAPACITY));
    assertThat(bytes).hasSizeLessThan(2 * Batch.CAPACITY + 128);
    Batch decoded = new BatchDecoder(List.of(Kind.INT8, Kind.TEXT)).decode(bytes);
    assertThat(decoded.vector(0).max()).isEqualTo(1_000_000_000_199L);
    assertThat(decoded.vector(1).heap().isDictionary()).isTrue();
  }

  @Test
  void parcelsShareOneDictionaryWhileTheirValuesAreFew() {
    var decoder = new BatchDecoder(List.of(Kind.TEXT));
    List<Heap> heaps = new ArrayList<>();
    // The same three values in two orders, one more, and then ever new ones.
    for (int round = 0; round < 200; round++) {
      var dictionary = new Heap();
      for (int i = 0; i < 3; i++) {
        int value = round < 2 ? (i + round) % 3 : round == 2 ? i + 1 : 3 * round + i;
        dictionary.add(("entry " + value).getBytes(UTF_8));
      }
      var texts = new Vector(Kind.TEXT);
      texts.setHeap(dictionary.asDictionary());
      Arrays.setAll(texts.words(), row -> row % 3);
      texts.setNull(5);
      Vector decoded = decoder.decode(encoder.encode(Batch.of(List.of(texts), 100))).vector(0);
      assertThat(values(decoded, 100)).isEqualTo(values(texts, 100));
      heaps.add(decoded.heap());
    }
    assertThat(heaps.get(1)).isSameAs(heaps.get(0));
    assertThat(Stream.of(1, 2, 199).map(round -> heaps.get(round).size())).containsExactly(3, 4, 3);
  }

  @Test
  void aBatchWithNoColumnsKeepsItsSize() {
    byte[] bytes = encoder.encode(Batch.of(List.of(), 7));
    assertThat(new BatchDecoder(List.of()).decode(bytes).size()).isEqualTo(7);
  }

  private static Vector column(Kind kind, int rows, Random random) {
    var builder = new VectorBuilder(kind);
    int nullsInTen = random.nextBoolean() ? 0 : random.nextInt(11);
    int bits = random.nextInt(64);
    for (int row = 0; row < rows; row++) {
      long word = random.nextLong() >> bits;
      if (random.nextInt(10) < nullsInTen) {
        builder.appendNull();
      } else if (kind == Kind.TEXT) {
        byte[] text = "é".repeat((int) (word & 300)).getBytes(UTF_8);
        builder.appendBytes(text, 0, text.length);
      } else if (kind == Kind.NUMERIC) {
        builder.appendNumeric(
            Numeric.of(new BigDecimal(BigInteger.valueOf(word), random.nextInt(3))));
      } else {
        builder.appendWord(word);
      }
    }
    var shuffled = new Vector(kind);
    shuffled.gather(builder.vector(), random.ints(rows, 0, rows).toArray(), rows);
    return shuffled;
  }

  private static List<String> values(Vector vector, int rows) {
    return IntStream.range(0, rows)
        .mapToObj(row ->
            vector.isNull(row)
                ? "NULL"
                : switch (vector.kind()) {
                  case TEXT -> vector.heap().text(vector.code(row));
                  case NUMERIC -> vector.numeric(row).toString();
                  default -> String.valueOf(vector.words()[row]);
                })
        .toList();
  }
}
