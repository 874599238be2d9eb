package px.executor.hash;

import java.util.List;
import java.util.stream.IntStream;
import px.executor.vector.Batch;
import px.executor.vector.Hashes;
import px.executor.vector.Values;
import px.executor.vector.Vector;
import px.executor.vector.VectorBuilder;
import px.plan.Kind;

/**
 * Any keys, looked up by their hash and then checked against the first of each, which is kept. On a
 * collision the row tries again under the next hash.
 */
final class HashedKeys implements KeyIds {
  private static final int[] IN_ORDER = IntStream.range(0, Batch.CAPACITY).toArray();

  private final LongIds ids = LongIds.ofScatteredKeys(0);
  private final List<VectorBuilder> kept;
  private final List<Vector> scratch;
  private final int[] allChannels;
  private final long[] hashes = new long[Batch.CAPACITY];
  private final int[] fresh = new int[Batch.CAPACITY];
  private final boolean[] collided = new boolean[Batch.CAPACITY];

  HashedKeys(List<Kind> kinds) {
    kept = kinds.stream().map(VectorBuilder::new).toList();
    scratch = kinds.stream().map(Vector::new).toList();
    allChannels = IntStream.range(0, kinds.size()).toArray();
  }

  @Override
  public int size() {
    return ids.size();
  }

  @Override
  public long retainedBytes() {
    long bytes = ids.retainedBytes();
    for (VectorBuilder column : kept) {
      bytes += column.retainedBytes();
    }
    return bytes;
  }

  @Override
  public List<Vector> keys() {
    return kept.stream().map(VectorBuilder::build).toList();
  }

  @Override
  public boolean tryAssign(List<Vector> keys, int count, int[] out) {
    Hashes.ofRows(Batch.of(keys, count), allChannels, hashes);
    keep(keys, ids.assign(hashes, null, count, out, fresh));
    boolean any = false;
    for (int i = 0; i < kept.size(); i++) {
      any |=
          KeyEquality.markDifferent(
              keys.get(i), IN_ORDER, kept.get(i).vector(), out, count, collided);
    }
    for (int row = 0; any && row < count; row++) {
      if (collided[row]) {
        collided[row] = false;
        out[row] = resolveCollision(keys, row);
      }
    }
    return true;
  }

  /** Gives keys that are all new the next ids in their order, even where their hashes collide. */
  void addDistinct(List<Vector> keys, int count) {
    Hashes.ofRows(Batch.of(keys, count), allChannels, hashes);
    for (int row = 0; row < count; row++) {
      long hash = hashes[row];
      while (ids.find(hash) >= 0) {
        hash++;
      }
      ids.add(hash);
      fresh[row] = row;
    }
    keep(keys, count);
  }

  private int resolveCollision(List<Vector> keys, int row) {
    for (long hash = hashes[row] + 1; ; hash++) {
      int id = ids.find(hash);
      if (id < 0) {
        fresh[0] = row;
        keep(keys, 1);
        return ids.add(hash);
      }
      if (IntStream.of(allChannels)
          .allMatch(i -> Values.same(keys.get(i), row, kept.get(i).vector(), id))) {
        return id;
      }
    }
  }

  private void keep(List<Vector> keys, int count) {
    for (int i = 0; count > 0 && i < kept.size(); i++) {
      scratch.get(i).gather(keys.get(i), fresh, count);
      kept.get(i).append(scratch.get(i), count);
    }
  }
}
