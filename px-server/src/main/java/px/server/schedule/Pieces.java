package px.server.schedule;

import java.util.stream.IntStream;

/**
 * Hands out the pieces of one operator's work, each once. A node gets its own in order. When it has
 * none left, it takes over the last of whichever node has the most still to do.
 */
final class Pieces {
  private final int[] next;
  private final int[] end;

  Pieces(int nodes, int perNode) {
    next = IntStream.range(0, nodes).map(node -> node * perNode).toArray();
    end = IntStream.of(next).map(first -> first + perNode).toArray();
  }

  /** The node's next piece; -1 when all are taken. */
  synchronized int claim(int node) {
    if (left(node) > 0) {
      return next[node]++;
    }
    int straggler = node;
    for (int other = 0; other < next.length; other++) {
      straggler = left(other) > left(straggler) ? other : straggler;
    }
    return straggler == node ? -1 : --end[straggler];
  }

  private int left(int node) {
    return end[node] - next[node];
  }
}
