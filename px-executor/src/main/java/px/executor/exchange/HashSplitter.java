package px.executor.exchange;

import java.util.Arrays;
import java.util.List;
import px.executor.run.Sink;
import px.executor.vector.Batch;
import px.executor.vector.Hashes;
import px.executor.vector.Selection;
import px.plan.Kind;

/** Sends each of one segment's rows to the node that its keys hash to. */
final class HashSplitter implements Sink {
  private final int[] keys;
  private final List<Outflow> nodes;
  private final Selection selection;
  private final long[] hashes = new long[Batch.CAPACITY];
  private final int[][] rows;
  private final int[] counts;

  HashSplitter(List<Kind> kinds, int[] keys, List<Outflow> nodes) {
    this.keys = keys;
    this.nodes = nodes;
    this.selection = new Selection(kinds);
    this.rows = new int[nodes.size()][Batch.CAPACITY];
    this.counts = new int[nodes.size()];
  }

  @Override
  public boolean accept(Batch batch) {
    Hashes.ofRows(batch, keys, hashes);
    Arrays.fill(counts, 0);
    for (int row = 0, count = batch.size(); row < count; row++) {
      int node = Hashes.node(hashes[row], counts.length);
      rows[node][counts[node]++] = row;
    }
    // Whole columns once, rather than a lazy gather of each for every node.
    batch.materialize();
    boolean wanted = false;
    for (int node = 0; node < counts.length; node++) {
      Outflow flow = nodes.get(node);
      wanted |=
          counts[node] == 0
              ? flow.isWanted()
              : flow.accept(selection.of(batch, rows[node], counts[node]));
    }
    return wanted;
  }
}
