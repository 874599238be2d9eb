package px.executor.hash;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import px.executor.rows.Channels;
import px.executor.rows.Rows;
import px.executor.vector.Batch;
import px.executor.vector.Hashes;
import px.executor.vector.Selection;
import px.executor.vector.Values;
import px.executor.vector.Vector;
import px.executor.vector.VectorBuilder;
import px.plan.Kind;

/**
 * Numbers the distinct keys of any columns, NULL being a value, and keeps the first of each.
 *
 * <p>One column of plain words is its own look-up key. Other keys are looked up by their hash and
 * then checked against the kept key; on a collision the row tries again under the next hash.
 */
public final class KeyTable {
  private static final int[] IN_ORDER = IntStream.range(0, Batch.CAPACITY).toArray();

  private final LongIds ids;
  private final List<VectorBuilder> kept;
  private final List<Vector> scratch;
  private final boolean exact;
  private final SmallDomain domain;
  private final Selection missed;
  private final int[] allChannels;
  private final long[] hashes = new long[Batch.CAPACITY];
  private final int[] fresh = new int[Batch.CAPACITY];
  private final int[] missing = new int[Batch.CAPACITY];
  private final int[] missingIds = new int[Batch.CAPACITY];
  private final boolean[] collided = new boolean[Batch.CAPACITY];

  /** Of at least one column. */
  public KeyTable(List<Kind> kinds) {
    kept = kinds.stream().map(VectorBuilder::new).toList();
    scratch = kinds.stream().map(Vector::new).toList();
    exact = kinds.size() == 1 && kinds.getFirst().isPlainWord();
    ids = exact ? LongIds.ofClusteredKeys() : new LongIds();
    domain = new SmallDomain(kinds.size());
    missed = new Selection(kinds);
    allChannels = IntStream.range(0, kinds.size()).toArray();
  }

  public int size() {
    return ids.size();
  }

  public long retainedBytes() {
    long bytes = ids.retainedBytes();
    for (VectorBuilder column : kept) {
      bytes += column.retainedBytes();
    }
    return bytes;
  }

  /** The keys, by id. The table takes no more after this. */
  public Rows keys() {
    return new Rows(
        exact
            ? List.of(ids.keys(scratch.getFirst().kind()))
            : kept.stream().map(VectorBuilder::build).toList(),
        size());
  }

  /** Finds the id of each of a batch's keys, adding those that are new. */
  public void assign(List<Vector> keys, int count, int[] out) {
    if (exact) {
      Vector key = keys.getFirst();
      ids.assign(key.words(), key.nulls(), count, out, fresh);
    } else if (!domain.covers(keys)) {
      assignByHash(keys, count, out);
    } else {
      int misses = domain.lookUp(keys, count, out, missing);
      if (misses > 0) {
        assignByHash(
            Channels.vectors(missed.of(Batch.of(keys, count), missing, misses), allChannels),
            misses,
            missingIds);
        for (int i = 0; i < misses; i++) {
          out[missing[i]] = missingIds[i];
          domain.remember(missing[i], missingIds[i]);
        }
      }
    }
  }

  /** The ids of any number of keys. */
  public int[] assignAll(Rows keys) {
    int[] all = new int[keys.size()];
    int[] out = new int[Batch.CAPACITY];
    var done = new AtomicInteger();
    keys.sendTo(
        batch -> {
          assign(Channels.vectors(batch, allChannels), batch.size(), out);
          System.arraycopy(out, 0, all, done.getAndAdd(batch.size()), batch.size());
          return true;
        });
    return all;
  }

  private void assignByHash(List<Vector> keys, int count, int[] out) {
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
