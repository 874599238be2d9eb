package px.executor.run;

/** Which runs of heap blocks this node reads in a partial scan. */
public interface Granules {
  int blocksPerGranule();

  /** Exactly one of the query's nodes says yes. */
  boolean isMine(int relation, int granule);

  /** This node's position among them, from 0. */
  int node();

  int nodes();
}
