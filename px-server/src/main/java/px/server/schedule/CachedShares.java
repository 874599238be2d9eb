package px.server.schedule;

import java.util.List;
import px.catalog.snapshot.QuerySnapshot;
import px.optimizer.CacheContents;
import px.server.node.Node;

/** How much of a snapshot's tables some nodes hold, by what they last reported. */
record CachedShares(List<Node> nodes, QuerySnapshot snapshot) implements CacheContents {
  /** From 0 to 1: the share of the tables' blocks of which the node holds some column. */
  static double of(Node node, QuerySnapshot snapshot) {
    long cached = 0;
    long all = 0;
    for (QuerySnapshot.Table table : snapshot.tables()) {
      cached += Math.min(table.blocks(), node.cachedBlocks(snapshot.database(), table.oid()));
      all += table.blocks();
    }
    return all == 0 ? 0 : cached / (double) all;
  }

  @Override
  public double cachedShare(int relation, String source) {
    long cached = 0;
    for (Node node : nodes) {
      cached += node.cachedBlocks(snapshot.database(), relation, source);
    }
    for (QuerySnapshot.Table table : snapshot.tables()) {
      if (table.oid() == relation) {
        return cached >= table.blocks() ? 1 : cached / (double) table.blocks();
      }
    }
    return 0;
  }

  @Override
  public long capacityBytes() {
    return nodes.stream().mapToLong(node -> node.cache().capacityBytes()).min().orElse(0);
  }
}
