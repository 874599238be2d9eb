package px.server.node;

import java.util.List;
import org.jspecify.annotations.Nullable;
import px.catalog.connect.ConnectionPools;
import px.catalog.snapshot.ChangeReply;
import px.catalog.snapshot.ChangeRequest;
import px.catalog.snapshot.QuerySnapshot;
import px.executor.cache.CacheSummary;
import px.executor.run.BlockRange;
import px.executor.run.Granules;
import px.plan.SlicedPlan;

/**
 * What the coordinator and the workers say to each other.
 *
 * <pre>
 * coordinator                     worker
 *              &lt;- Register            answered by Registered; then Status and Cached, now and then
 *   Start      -&gt;
 *              &lt;- AskChanges          answered by Changes, whenever the worker needs them
 *              &lt;- Ready               it holds every lock that it will need
 *              &lt;= rows                as streams beside the messages, and between workers
 *              &lt;- TakeOver            it is idle; passed on to the others, and answered by GivenUp
 *   Stop       -&gt;                     if the query ends before the worker does
 *              &lt;- Finished            always, once its threads have ended
 * </pre>
 */
public sealed interface Message {
  /**
   * A worker offers itself.
   *
   * @param host where the other workers reach it; empty for the address that it calls from
   */
  record Register(@Nullable String name, String host, int port, Limits limits, Status status)
      implements Message {}

  /** What a worker's configuration allows it. */
  record Limits(long cacheBytes, long queryMemoryBytes) {}

  record Registered(String name) implements Message {}

  /**
   * A worker's state.
   *
   * @param server null while its PostgreSQL server does not answer
   */
  record Status(
      @Nullable ServerState server,
      Cpu cpu,
      long heapBytes,
      ConnectionPools.Usage connections,
      List<Progress> running)
      implements Message {}

  record Progress(long run, NodeReport report) {}

  record Cached(CacheSummary summary) implements Message {}

  /** The worker will finish what it runs, and wants nothing new. */
  record Leaving() implements Message {}

  /**
   * Starts one attempt at a query.
   *
   * @param peers one for each of the plan's nodes, in that order
   * @param prewarm only fill the cache for the plan's scans
   */
  record Start(
      long run,
      SlicedPlan plan,
      QuerySnapshot snapshot,
      List<Peer> peers,
      int blocksPerGranule,
      boolean useCache,
      long maxReplayWaitMillis,
      boolean prewarm)
      implements Message {}

  /**
   * A worker, as another one finds it.
   *
   * @param cores those that are its own during the query
   */
  record Peer(String process, String host, int port, int ordinal, int cores) {}

  record Ready(long run) implements Message {}

  /** An idle node bids for a piece of the work of the operator at that position in the plan. */
  record TakeOver(long run, int operator, Granules.Bid bid) implements Message {}

  /** The piece, which only the bidder will now read; null if no node would gain by it. */
  record GivenUp(@Nullable BlockRange blocks) implements Message {}

  /** The query's snapshot was lost, so what it put in the cache cannot be trusted. */
  record Discard(QuerySnapshot snapshot) implements Message {}

  record Stop(long run) implements Message {}

  record Finished(long run, NodeReport report, @Nullable Failure failure) implements Message {}

  record AskChanges(ChangeRequest request) implements Message {}

  record Changes(ChangeReply reply) implements Message {}

  /** Close the idle connections to a database, and answer with the same. */
  record Retire(String database) implements Message {}
}
