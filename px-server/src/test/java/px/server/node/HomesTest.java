package px.server.node;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class HomesTest {
  @Test
  void twoNodesShareAnyTableAlmostEvenly() {
    for (int table = 16_384; table < 17_384; table++) {
      var homes = new Homes(new int[] {1, 2}, table);
      for (int granules : new int[] {10, 50, 200}) {
        assertThat(IntStream.range(0, granules).map(homes::of).sum())
            .isBetween(granules / 2 - 4, granules / 2 + 4);
      }
    }
  }

  @Test
  void tablesOfOneGranuleSpreadOverTheNodes() {
    assertThat(IntStream.range(0, 1000).map(t -> new Homes(new int[] {1, 2}, t).of(0)).sum())
        .isBetween(450, 550);
  }

  @Test
  void aNewNodeTakesItsShareAndNothingElseMoves() {
    var before = new Homes(new int[] {1, 2, 3}, 7);
    var after = new Homes(new int[] {1, 2, 3, 4}, 7);
    int[] moved = IntStream.range(0, 1000).filter(g -> before.of(g) != after.of(g)).toArray();
    assertThat(moved).hasSizeBetween(230, 270);
    assertThat(IntStream.of(moved).map(after::of)).containsOnly(3);
  }
}
