package px.executor.hash;

import java.util.List;
import px.executor.vector.Batch;
import px.executor.vector.Vector;
import px.plan.Kind;

/** One column of plain words, which are their own look-up keys. */
final class WordKeys implements KeyIds {
  private final Kind kind;
  private final LongIds ids = LongIds.ofClusteredKeys();
  private final int[] fresh = new int[Batch.CAPACITY];

  WordKeys(Kind kind) {
    this.kind = kind;
  }

  @Override
  public int size() {
    return ids.size();
  }

  @Override
  public long retainedBytes() {
    return ids.retainedBytes();
  }

  @Override
  public boolean tryAssign(List<Vector> keys, int count, int[] out) {
    ids.assign(keys.getFirst().words(), keys.getFirst().nulls(), count, out, fresh);
    return true;
  }

  @Override
  public List<Vector> keys() {
    return List.of(ids.keys(kind));
  }
}
