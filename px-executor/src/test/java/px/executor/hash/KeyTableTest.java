package px.executor.hash;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import px.executor.rows.Rows;
import px.executor.vector.Batch;
import px.executor.vector.Vector;
import px.executor.vector.VectorBuilder;
import px.plan.Column;
import px.plan.Kind;
import px.plan.Type;
import px.plan.value.Numeric;

class KeyTableTest {
  private static Rows numerics(String... texts) {
    var builder = new VectorBuilder(Kind.NUMERIC);
    Stream.of(texts).forEach(text -> builder.appendNumeric(Numeric.of(new BigDecimal(text))));
    return new Rows(List.of(builder.build()), texts.length);
  }

  @Test
  void aNumberIsOneKeyInEveryScaleAndForm() {
    var table = new KeyTable(List.of(Kind.NUMERIC));

    assertThat(table.assignAll(numerics("100000", "-2"))).containsExactly(0, 1);
    assertThat(table.assignAll(numerics("-2.00", "0.5", "100000.0"))).containsExactly(1, 2, 0);
    assertThat(table.assignAll(numerics("1e40", "0.5000000000000000000000", "-2")))
        .containsExactly(3, 2, 1);
  }

  @Test
  void keysWhoseHashesCollideStayApart() {
    // These differ by 2^46, which times 10^18 is a multiple of 2^64.
    Rows colliding = numerics("1", "70368744177665", "140737488355329", "70368744177665", "1.0");

    assertThat(new KeyTable(List.of(Kind.NUMERIC)).assignAll(colliding))
        .containsExactly(0, 1, 2, 1, 0);
  }

  @Test
  void collidingKeysKeepTheirIdsWhenTheyOutgrowAPackedWord() {
    var table = new KeyTable(List.of(Kind.NUMERIC));
    Rows colliding = numerics("1", "70368744177665", "2");

    assertThat(table.assignAll(colliding)).containsExactly(0, 1, 2);
    assertThat(table.assignAll(numerics("0.5"))).containsExactly(3);
    assertThat(table.assignAll(colliding)).containsExactly(0, 1, 2);
  }

  @Test
  void packedNumericsComeBackInTheirScale() {
    var table = new KeyTable(List.of(Kind.NUMERIC));

    assertThat(table.assignAll(numerics("1.50", "-2.00", "1.50"))).containsExactly(0, 1, 0);
    assertThat(table.assignAll(numerics("150", "1.5"))).containsExactly(2, 0);
    Vector kept = table.keys().vector(0);
    assertThat(IntStream.range(0, 3).mapToObj(id -> kept.numeric(id).value().toPlainString()))
        .containsExactly("1.50", "-2.00", "150");
  }

  /**
   * The first ranges fill stretches of packed words, or prove not to. The later ones outgrow a
   * packed word at once, midway, and by the number of texts.
   */
  @ParameterizedTest
  @CsvSource({
    "50, 0, 9",
    "3000, 0, 2",
    "1000000, 0, 9",
    "50, -4000000000000, 9",
    "9000000000000000000, 0, 9",
    "5000000, 0, 9",
    "50, 0, 20000"
  })
  void keysOfSeveralColumnsKeepTheirIdsAndValues(long range, long first, int texts) {
    var random = new SplittableRandom(range + texts);
    List<Column> columns =
        List.of(
            new Column(1, "a", Type.INT8),
            new Column(2, "b", Type.TEXT),
            new Column(3, "c", Type.INT4));
    var table = KeyTable.of(columns);
    Map<List<Object>, Integer> expected = new LinkedHashMap<>();
    int[] ids = new int[Batch.CAPACITY];
    for (int round = 1; round <= 30; round++) {
      List<VectorBuilder> batch = Column.kinds(columns).stream().map(VectorBuilder::new).toList();
      for (int row = 0; row < ids.length; row++) {
        byte[] text = ("t" + random.nextInt(texts)).getBytes(StandardCharsets.UTF_8);
        append(batch.get(0), random, to -> to.appendWord(first + random.nextLong(range)));
        append(batch.get(1), random, to -> to.appendBytes(text, 0, text.length));
        long widening = range == 5_000_000 ? 1L << (round + 10) : 3;
        append(batch.get(2), random, to -> to.appendWord(random.nextLong(widening)));
      }
      List<Vector> keys = batch.stream().map(VectorBuilder::build).toList();
      table.assign(keys, ids.length, ids);
      assertThat(ids)
          .isEqualTo(
              IntStream.range(0, ids.length)
                  .map(row -> expected.computeIfAbsent(valuesOf(keys, row), _ -> expected.size()))
                  .toArray());
    }
    List<Vector> kept = table.keys().columns();
    assertThat(IntStream.range(0, table.size()).mapToObj(id -> valuesOf(kept, id)).toList())
        .isEqualTo(List.copyOf(expected.keySet()));
  }

  private static void append(
      VectorBuilder column, SplittableRandom random, Consumer<VectorBuilder> value) {
    if (random.nextInt(10) == 0) {
      column.appendNull();
    } else {
      value.accept(column);
    }
  }

  private static List<Object> valuesOf(List<Vector> columns, int row) {
    List<Object> values = new ArrayList<>();
    for (Vector column : columns) {
      if (column.isNull(row)) {
        values.add(Optional.empty());
      } else {
        values.add(column.isCoded() ? column.heap().text(column.code(row)) : column.words()[row]);
      }
    }
    return values;
  }
}
