package px.executor.hash;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import px.executor.rows.Channels;
import px.executor.rows.Rows;
import px.executor.vector.Batch;
import px.executor.vector.Selection;
import px.executor.vector.Vector;
import px.plan.Column;
import px.plan.Kind;

/**
 * Numbers the distinct keys of any columns, NULL being a value, and keeps the first of each. It
 * starts with the quickest {@link KeyIds} that could serve, and hashes once the keys outgrow that.
 */
public final class KeyTable {
  private final List<Kind> kinds;
  private final SmallDomain domain;
  private final Selection missed;
  private final int[] allChannels;
  private final int[] missing = new int[Batch.CAPACITY];
  private final int[] missingIds = new int[Batch.CAPACITY];
  private KeyIds ids;

  /** Of at least one column. */
  public KeyTable(List<Kind> kinds) {
    this(kinds, kinds.stream().allMatch(KeyTable::mayBePacked));
  }

  /** The same, and quicker for knowing the types. */
  public static KeyTable of(List<Column> keys) {
    return new KeyTable(
        Column.kinds(keys),
        keys.stream()
            .map(Column::type)
            .allMatch(type -> type.hasOneForm() || mayBePacked(type.kind())));
  }

  private static boolean mayBePacked(Kind kind) {
    return kind.isPlainWord() || kind == Kind.TEXT || kind == Kind.NUMERIC;
  }

  private KeyTable(List<Kind> kinds, boolean packable) {
    this.kinds = kinds;
    domain = new SmallDomain(kinds.size());
    missed = new Selection(kinds);
    allChannels = IntStream.range(0, kinds.size()).toArray();
    if (kinds.size() == 1 && kinds.getFirst().isPlainWord()) {
      ids = new WordKeys(kinds.getFirst());
    } else if (packable && PackedKeys.fit(kinds)) {
      ids = new PackedKeys(kinds);
    } else {
      ids = new HashedKeys(kinds);
    }
  }

  public int size() {
    return ids.size();
  }

  public long retainedBytes() {
    return ids.retainedBytes();
  }

  /** The keys, by id. The table takes no more after this. */
  public Rows keys() {
    return new Rows(ids.keys(), size());
  }

  /** Finds the id of each of a batch's keys, adding those that are new. */
  public void assign(List<Vector> keys, int count, int[] out) {
    if (ids instanceof WordKeys || !domain.covers(keys)) {
      lookUp(keys, count, out);
      return;
    }
    int misses = domain.lookUp(keys, count, out, missing);
    if (misses > 0) {
      lookUp(
          Channels.vectors(missed.of(Batch.of(keys, count), missing, misses), allChannels),
          misses,
          missingIds);
      for (int i = 0; i < misses; i++) {
        out[missing[i]] = missingIds[i];
        domain.remember(missing[i], missingIds[i]);
      }
    }
  }

  /** The ids of any number of keys. */
  public int[] assignAll(Rows keys) {
    int[] all = new int[keys.size()];
    int[] out = new int[Batch.CAPACITY];
    var done = new AtomicInteger();
    keys.sendTo(batch -> {
      assign(Channels.vectors(batch, allChannels), batch.size(), out);
      System.arraycopy(out, 0, all, done.getAndAdd(batch.size()), batch.size());
      return true;
    });
    return all;
  }

  private void lookUp(List<Vector> keys, int count, int[] out) {
    if (!ids.tryAssign(keys, count, out)) {
      Rows known = keys();
      var hashed = new HashedKeys(kinds);
      known.sendTo(batch -> {
        hashed.addDistinct(Channels.vectors(batch, allChannels), batch.size());
        return true;
      });
      ids = hashed;
      lookUp(keys, count, out);
    }
  }
}
