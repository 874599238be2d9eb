package px.executor.run;

import java.util.Optional;
import px.plan.Plan;

/** Which runs of heap blocks this node reads in a partial scan. */
public interface Granules {
  int blocksPerGranule();

  /** Exactly one of the query's nodes says yes. */
  boolean isMine(int relation, int granule);

  /** This node's position among them, from 0. */
  int node();

  int nodes();

  /** How many threads can compute here at once, with the query's other nodes busy too. */
  default int cores() {
    return Runtime.getRuntime().availableProcessors();
  }

  /** For a query that has but one node. */
  record All(int blocksPerGranule) implements Granules {
    @Override
    public boolean isMine(int relation, int granule) {
      return true;
    }

    @Override
    public int node() {
      return 0;
    }

    @Override
    public int nodes() {
      return 1;
    }
  }

  /**
   * An idle node's offer to do a piece for another.
   *
   * @param nanos how long that would take it
   * @param costsMore whether it would spend more CPU on the piece than its home does
   */
  record Bid(long nanos, boolean costsMore) {}

  /** Lets the other nodes bid for the operator's pieces, and tells whether any could. */
  default boolean share(Plan operator, Backlog<?> backlog) {
    return false;
  }

  /** A piece that a slower node has given up, and that this one must now do. */
  default Optional<BlockRange> takeOver(Plan operator, Bid bid) {
    return Optional.empty();
  }
}
