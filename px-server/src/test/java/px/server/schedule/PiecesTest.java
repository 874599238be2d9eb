package px.server.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PiecesTest {
  @Test
  void aNodeThatRunsOutTakesOverFromTheEndOfTheSlowest() {
    var pieces = new Pieces(3, 3);
    assertThat(pieces.claim(1)).isEqualTo(3);
    assertThat(pieces.claim(1)).isEqualTo(4);
    assertThat(IntStream.range(0, 5).map(_ -> pieces.claim(0))).containsExactly(0, 1, 2, 8, 7);
    assertThat(pieces.claim(2)).isEqualTo(6);
    assertThat(pieces.claim(2)).isEqualTo(5);
    assertThat(pieces.claim(1)).isEqualTo(-1);
  }
}
