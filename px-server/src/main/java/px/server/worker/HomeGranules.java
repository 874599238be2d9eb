package px.server.worker;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import px.executor.run.Granules;
import px.server.node.Homes;
import px.server.node.Message;

/** Each node reads the granules whose home it is, among the nodes of the query. */
final class HomeGranules implements Granules {
  private final int blocksPerGranule;
  private final int[] ordinals;
  private final int self;
  private final Map<Integer, Homes> homes = new ConcurrentHashMap<>();

  /** For the node at this position among the peers; -1 for the coordinator, which reads all. */
  HomeGranules(Message.Start start, int self) {
    this.blocksPerGranule = start.blocksPerGranule();
    this.ordinals = start.peers().stream().mapToInt(Message.Peer::ordinal).toArray();
    this.self = self;
  }

  @Override
  public int blocksPerGranule() {
    return blocksPerGranule;
  }

  @Override
  public int node() {
    return Math.max(0, self);
  }

  @Override
  public int nodes() {
    return self < 0 ? 1 : ordinals.length;
  }

  @Override
  public boolean isMine(int relation, int granule) {
    return self < 0
        || homes.computeIfAbsent(relation, _ -> new Homes(ordinals, relation)).of(granule) == self;
  }
}
