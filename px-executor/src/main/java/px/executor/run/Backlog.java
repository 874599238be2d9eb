package px.executor.run;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import px.plan.Plan;

/**
 * One node's pieces of an operator's reading. Its segments take them from the front as they come
 * free. A node that has run out bids the time that a piece would take it, and gets the last one if
 * this node would need longer than that for all that it has left.
 */
public final class Backlog<T> {
  /** What the operator does with a piece. */
  @FunctionalInterface
  public interface Work<T> {
    /** Tells whether more rows are wanted. */
    boolean run(int segment, T piece);
  }

  /** How pieces go from one node to another. */
  public interface Trade<T> {
    /** Empty for a piece that must stay on this node. */
    Optional<BlockRange> blocksOf(T piece);

    T pieceOf(BlockRange blocks);

    /** About how much longer another node's piece takes here than one of this node's own. */
    long surchargeNanos();
  }

  private final Deque<T> waiting;
  private final int total;
  private final @Nullable Trade<T> trade;
  private final LongSupplier clock;
  private final long startNanos;
  private int finished;
  private int givenUp;
  private long workNanos;
  private boolean wanted = true;

  /** With no trade, each node does its own pieces and no others. */
  public Backlog(List<T> pieces, @Nullable Trade<T> trade) {
    this(pieces, trade, System::nanoTime);
  }

  Backlog(List<T> pieces, @Nullable Trade<T> trade, LongSupplier clock) {
    this.waiting = new ArrayDeque<>(pieces);
    this.total = pieces.size();
    this.trade = trade;
    this.clock = clock;
    this.startNanos = clock.getAsLong();
  }

  /** Runs the pieces on up to so many segments, and then whatever slower nodes give up. */
  public void run(Plan operator, Execution execution, int segments, Work<T> work) {
    Granules granules = execution.services().granules();
    // Where all pieces start at once, none is left to take over.
    boolean shared = trade != null && total > segments && granules.share(operator, this);
    execution.parallel(
        Math.min(total, segments),
        segment -> {
          runOwn(segment, work);
          if (shared) {
            takeOver(segment, work, bid -> granules.takeOver(operator, bid));
          }
        });
  }

  /** The last piece, if the bidder would have done it before this node had. */
  public synchronized Optional<BlockRange> giveUp(Granules.Bid bid) {
    long pace = (clock.getAsLong() - startNanos) / Math.max(1, finished);
    if (trade == null || waiting.isEmpty() || (total - givenUp - finished) * pace <= bid.nanos()) {
      return Optional.empty();
    }
    Optional<BlockRange> blocks = trade.blocksOf(waiting.getLast());
    if (blocks.isPresent()) {
      waiting.removeLast();
      givenUp++;
    }
    return blocks;
  }

  void runOwn(int segment, Work<T> work) {
    for (T piece = next(); piece != null; piece = next()) {
      long nanos = time(segment, work, piece);
      synchronized (this) {
        finished++;
        workNanos += nanos;
      }
    }
  }

  void takeOver(int segment, Work<T> work, Function<Granules.Bid, Optional<BlockRange>> others) {
    // After a scan this short no node is likely to be far enough behind, so spare the round trip.
    if (trade == null || clock.getAsLong() - startNanos < trade.surchargeNanos()) {
      return;
    }
    long nanos = meanNanos() + trade.surchargeNanos();
    while (isWanted()) {
      Optional<BlockRange> blocks =
          others.apply(new Granules.Bid(nanos, trade.surchargeNanos() > 0));
      if (blocks.isEmpty()) {
        return;
      }
      // One slow piece, such as the one that opened the connection, must not end the bidding.
      nanos = (nanos + time(segment, work, trade.pieceOf(blocks.get()))) / 2;
    }
  }

  private long time(int segment, Work<T> work, T piece) {
    long began = clock.getAsLong();
    if (!work.run(segment, piece)) {
      synchronized (this) {
        wanted = false;
        waiting.clear();
      }
    }
    return clock.getAsLong() - began;
  }

  private synchronized @Nullable T next() {
    return waiting.poll();
  }

  private synchronized boolean isWanted() {
    return wanted;
  }

  private synchronized long meanNanos() {
    return workNanos / Math.max(1, finished);
  }
}
