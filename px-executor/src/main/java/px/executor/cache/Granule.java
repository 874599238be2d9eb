package px.executor.cache;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.UnaryOperator;

/**
 * What the cache holds of one run of blocks: a base layer, and overlays with the blocks that
 * changed since. Readers take the list of layers and are not disturbed by what happens to it
 * afterwards.
 */
public final class Granule {
  /** The base is rewritten when the overlays have this fraction of its blocks. */
  private static final int BASE_TO_OVERLAYS = 4;

  /** Past this, whoever adds a layer does not leave the merging to the background. */
  private static final int MOST_LAYERS = 12;

  private final CachedTable table;
  private final Lock loading = new ReentrantLock();
  private volatile List<Layer> layers = List.of();

  Granule(CachedTable table) {
    this.table = table;
  }

  public List<Layer> layers() {
    return layers;
  }

  /** Held while reading blocks for it, so that concurrent queries read each only once. */
  public Lock loading() {
    return loading;
  }

  /** Tells the eviction policy that a query has use for these columns. */
  public void touch(List<FieldKey> fields) {
    table.cache().touch(this, FieldKey.orRows(fields));
  }

  /** After a scan of these columns: has the background improve what the scan found slow. */
  public void tuneSoon(List<FieldKey> fields) {
    List<Layer> now = layers;
    if (!now.isEmpty() && now.getFirst().needsTuning(fields) && table.cache().hasRoomToSpare()) {
      table.cache().compactSoon(this);
    }
  }

  /** Whether its base has the field, at whatever versions. Any field has the rows. */
  public boolean has(FieldKey field) {
    List<Layer> now = layers;
    return !now.isEmpty()
        && (field.equals(FieldKey.ROWS) || now.getFirst().columns().containsKey(field));
  }

  /** The columns that changed blocks should be read with, if the base is to go on being used. */
  public List<FieldKey> plainFields() {
    List<Layer> now = layers;
    return now.isEmpty()
        ? List.of()
        : now.getFirst().columns().keySet().stream().filter(FieldKey::isPlain).toList();
  }

  /** Returns the new layer, which the cache is free to evict at once. */
  public Layer add(BlockRows rows, Wanted wanted) {
    Layer layer = Layer.of(rows, wanted);
    change(old -> {
      List<Layer> all = new ArrayList<>(old);
      all.add(layer);
      return all;
    });
    if (layers.size() > MOST_LAYERS) {
      compact();
    } else if (layers.size() > 1) {
      table.cache().compactSoon(this);
    }
    return layer;
  }

  /** Returns the layer with its new columns, which the cache is free to evict at once. */
  public Layer extend(Layer layer, BlockRows rows) {
    Layer wider = layer.with(rows);
    // An eviction may have replaced the layer meanwhile; the columns then come back.
    change(old -> old.stream().map(each -> each.hasLayoutOf(layer) ? wider : each).toList());
    return wider;
  }

  public void clear() {
    change(_ -> List.of());
  }

  /** Merges overlays of like size, so that a block is copied only a few times, or merges all. */
  void compact() {
    List<Layer> before = layers;
    int from = firstToMerge(before);
    if (from < before.size() - 1) {
      List<Layer> sources = before.subList(from, before.size());
      Layer merged = Layer.merge(sources);
      change(now -> {
        if (!now.containsAll(sources)) {
          return now;
        }
        List<Layer> after = new ArrayList<>(now);
        after.set(now.indexOf(sources.getFirst()), merged);
        after.removeAll(sources);
        return after;
      });
    }
  }

  /** Trades memory for speed, if there is some to spare. */
  void tune() {
    for (Layer layer : layers) {
      if (layer.needsTuning(layer.columns().keySet()) && table.cache().hasRoomToSpare()) {
        Layer tuned = layer.tuned();
        change(now -> now.stream().map(each -> each.equals(layer) ? tuned : each).toList());
      }
    }
  }

  private static int firstToMerge(List<Layer> layers) {
    int overlaid = layers.stream().skip(1).mapToInt(Layer::blockCount).sum();
    if (layers.isEmpty() || overlaid * BASE_TO_OVERLAYS >= layers.getFirst().blockCount()) {
      return 0;
    }
    int from = layers.size() - 1;
    int blocks = layers.get(from).blockCount();
    while (from > 1 && (layers.get(from - 1).blockCount() <= 2 * blocks || from > 3)) {
      from--;
      blocks += layers.get(from).blockCount();
    }
    return from;
  }

  private void change(UnaryOperator<List<Layer>> how) {
    table.cache().update(this, how);
  }

  /** Only under the cache's lock. */
  void set(List<Layer> changed) {
    layers = changed.stream().filter(layer -> !layer.columns().isEmpty()).toList();
  }

  CachedTable table() {
    return table;
  }

  /** What each column takes. One column of each layer is charged for its layout. */
  Map<FieldKey, Usage> usage() {
    Map<FieldKey, Usage> usage = new HashMap<>();
    List<Layer> now = layers;
    int end =
        now.stream().mapToInt(layer -> layer.block(layer.blockCount() - 1) + 1).max().orElse(0);
    int span = end - now.stream().mapToInt(layer -> layer.block(0)).min().orElse(0);
    for (Layer layer : now) {
      layer
          .columns()
          .forEach((key, chunk) ->
              usage.merge(key, new Usage(layer.blockCount(), chunk.retainedBytes()), Usage::plus));
      FieldKey payer =
          Collections.min(layer.columns().keySet(), Comparator.comparingInt(FieldKey::hashCode));
      usage.merge(payer, new Usage(0, layer.layoutBytes()), Usage::plus);
    }
    usage.replaceAll((_, all) -> new Usage(Math.min(span, all.blocks()), all.bytes()));
    return usage;
  }
}
