package px.server.schedule;

import java.util.List;
import java.util.function.ToLongFunction;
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
      cached += Math.min(table.blocks(), node.cachedBlocks(snapshot.key(table)));
      all += table.blocks();
    }
    return all == 0 ? 0 : cached / (double) all;
  }

  @Override
  public double cachedShare(int relation, String source) {
    return share(
        relation, key -> nodes.stream().mapToLong(node -> node.cachedBlocks(key, source)).sum());
  }

  @Override
  public double cachedShare(int relation) {
    return share(relation, key -> nodes.stream().mapToLong(node -> node.cachedBlocks(key)).sum());
  }

  @Override
  public double replicatedShare(int relation, String source) {
    return share(
        relation,
        key -> nodes.stream().mapToLong(node -> node.cachedBlocks(key, source)).min().orElse(0));
  }

  private double share(int relation, ToLongFunction<QuerySnapshot.TableKey> cachedBlocks) {
    for (QuerySnapshot.Table table : snapshot.tables()) {
      if (table.oid() == relation) {
        long cached = cachedBlocks.applyAsLong(snapshot.key(table));
        return cached >= table.blocks() ? 1 : cached / (double) table.blocks();
      }
    }
    return 0;
  }

  @Override
  public long freeBytes() {
    return nodes.stream().mapToLong(Node::freeCacheBytes).min().orElse(0);
  }

  @Override
  public long capacityBytes() {
    return nodes.stream().mapToLong(node -> node.cache().capacityBytes()).min().orElse(0);
  }
}
