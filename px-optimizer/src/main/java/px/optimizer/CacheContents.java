package px.optimizer;

import px.plan.Plan;

/** What the column caches of a query's nodes hold of its database. */
public interface CacheContents {
  /** For a query that must not use the cache. */
  CacheContents OFF = new Uniform(0, 0);

  /** Holds everything. */
  CacheContents WARM = new Uniform(1, Long.MAX_VALUE);

  /**
   * The share of a relation's blocks, from 0 to 1, for which some node holds a field.
   *
   * @param source the field's {@link Plan.Field#source}
   */
  double cachedShare(int relation, String source);

  /** The same for whichever field is best cached, which is enough to count the rows. */
  double cachedShare(int relation);

  /** The share for which every node holds the field. */
  double replicatedShare(int relation, String source);

  /** What the fullest cache can take without evicting anything. */
  long freeBytes();

  /** What each node's cache can hold; 0 if the query must not use it. */
  long capacityBytes();

  /** The same share of every field. */
  record Uniform(double share, long capacityBytes) implements CacheContents {
    @Override
    public double cachedShare(int relation, String source) {
      return share;
    }

    @Override
    public double cachedShare(int relation) {
      return share;
    }

    @Override
    public double replicatedShare(int relation, String source) {
      return share;
    }

    @Override
    public long freeBytes() {
      return capacityBytes;
    }
  }
}
