package px.executor.vector;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import px.plan.Kind;
import px.plan.value.Numeric;

class VectorBuilderTest {
  @Test
  void numericsKeepTheirValueAndDisplayScaleThroughRescalingAndWidening() {
    var random = new Random(7);
    for (int round = 0; round < 300; round++) {
      List<Numeric> expected = new ArrayList<>();
      var all = new VectorBuilder(Kind.NUMERIC);
      for (int part = 0; part < 4; part++) {
        var some = new VectorBuilder(Kind.NUMERIC);
        for (int i = random.nextInt(5); i > 0; i--) {
          long digits =
              random.nextLong() >> (Long.SIZE - 1 - random.nextInt(1 + round % Long.SIZE));
          Numeric number = Numeric.of(BigDecimal.valueOf(digits, random.nextInt(1 + round % 21)));
          some.appendNumeric(number);
          expected.add(number);
        }
        all.append(some.vector(), some.size());
      }

      assertThat(IntStream.range(0, all.size()).mapToObj(all.build()::numeric))
          .containsExactlyElementsOf(expected);
    }
  }
}
