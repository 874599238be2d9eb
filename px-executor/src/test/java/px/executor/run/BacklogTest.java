package px.executor.run;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A piece is its first block. Time passes only as the pieces say. */
class BacklogTest {
  private static final int STAYS = 99;

  private long now;
  private final List<Integer> done = new ArrayList<>();

  private record Trade(long surchargeNanos) implements Backlog.Trade<Integer> {
    @Override
    public Optional<BlockRange> blocksOf(Integer piece) {
      return piece == STAYS ? Optional.empty() : Optional.of(new BlockRange(1, piece, piece + 1));
    }

    @Override
    public Integer pieceOf(BlockRange blocks) {
      return blocks.first();
    }
  }

  @Test
  void aNodeGivesUpItsLastPiecesOnlyWhileTheBidderWouldBeSooner() {
    Backlog<Integer> slow = backlog(0, IntStream.range(0, 10).boxed().toList());
    List<Integer> givenUp = new ArrayList<>();
    slow.runOwn(
        0,
        (_, piece) -> {
          // Two are done, at 100 each, so eight would take 800, and five 500.
          for (int i = 0; piece == 2 && i < 10; i++) {
            slow.giveUp(new Granules.Bid(500, true)).ifPresent(b -> givenUp.add(b.first()));
          }
          return work(piece, 100);
        });
    assertThat(givenUp).containsExactly(9, 8, 7);
    assertThat(done).containsExactly(0, 1, 2, 3, 4, 5, 6);
  }

  @Test
  void aPieceThatMustStayIsNotGivenUp() {
    Backlog<Integer> slow = backlog(0, List.of(0, STAYS));
    now = 1000;
    assertThat(slow.giveUp(new Granules.Bid(1, false))).isEmpty();
  }

  @Test
  void bidsStartFromTheOwnPaceAndFollowWhatTheTakenPiecesCost() {
    Backlog<Integer> fast = backlog(30, List.of(0, 1, 2, 3));
    fast.runOwn(0, (_, piece) -> work(piece, 10));
    List<Long> bids = new ArrayList<>();
    fast.takeOver(
        0,
        (_, piece) -> work(piece, 200),
        bid -> {
          bids.add(bid.nanos());
          return bids.size() > 2 ? Optional.empty() : new Trade(0).blocksOf(10 - bids.size());
        });
    assertThat(bids).containsExactly(40L, 120L, 160L);
    assertThat(done).containsExactly(0, 1, 2, 3, 9, 8);
  }

  @Test
  void thereIsNoBidAfterAShortScanNorOnceNoMoreRowsAreWanted() {
    Backlog<Integer> brief = backlog(1000, List.of(0, 1));
    brief.runOwn(0, (_, piece) -> work(piece, 10));
    Backlog<Integer> limited = backlog(0, List.of(2, 3));
    limited.runOwn(0, (_, piece) -> !work(piece, 10));
    for (Backlog<Integer> backlog : List.of(brief, limited)) {
      backlog.takeOver(0, (_, piece) -> !work(piece, 10), _ -> new Trade(0).blocksOf(9));
    }
    assertThat(done).containsExactly(0, 1, 2);
    assertThat(limited.giveUp(new Granules.Bid(0, false))).isEmpty();
  }

  private Backlog<Integer> backlog(long surcharge, List<Integer> pieces) {
    return new Backlog<>(pieces, new Trade(surcharge), () -> now);
  }

  private boolean work(int piece, long nanos) {
    now += nanos;
    return done.add(piece);
  }
}
