package px.executor.run;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;
import px.plan.Plan;

/** Which runs of heap blocks this node reads in a partial scan. */
public interface Granules {
  int blocksPerGranule();

  /** Exactly one of the query's nodes says yes. */
  boolean isMine(int relation, int granule);

  /** This node's position among them, from 0. */
  int node();

  int nodes();

  /**
   * Hands out this node's pieces of some work, then -1. Node {@code n} has the pieces from {@code n
   * * perNode} on. Any thread may ask.
   */
  default IntSupplier ownPieces(int perNode) {
    var taken = new AtomicInteger();
    return () -> {
      int piece = taken.getAndIncrement();
      return piece < perNode ? node() * perNode + piece : -1;
    };
  }

  /**
   * As {@link #ownPieces}, but a node that runs out may take over those of a slower one. That pays
   * for work that no cache holds. Every node must give the same count.
   */
  default IntSupplier sharedPieces(Plan operator, int perNode) {
    return ownPieces(perNode);
  }
}
