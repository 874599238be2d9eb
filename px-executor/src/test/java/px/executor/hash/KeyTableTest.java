package px.executor.hash;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import px.executor.rows.Rows;
import px.executor.vector.VectorBuilder;
import px.plan.Kind;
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
    Rows colliding = numerics("1", "70368744177665", "140737488355329", "70368744177665", "1");

    assertThat(new KeyTable(List.of(Kind.NUMERIC)).assignAll(colliding))
        .containsExactly(0, 1, 2, 1, 0);
  }
}
