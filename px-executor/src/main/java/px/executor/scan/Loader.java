package px.executor.scan;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import px.catalog.SqlError;
import px.catalog.SqlState;
import px.catalog.Unsupported;
import px.catalog.snapshot.Lease;
import px.executor.cache.BlockRows;
import px.executor.cache.Coverage;
import px.executor.cache.FieldKey;
import px.executor.cache.Granule;
import px.executor.cache.Layer;
import px.executor.cache.Wanted;

/** Brings what the cache lacks of some fields of a leaf into it. Thread-safe. */
final class Loader {
  /** Scattered changes are read together, across granules, up to so many blocks. */
  private static final int BLOCKS_PER_PATCH = 256;

  private static final int ALWAYS_SMALL = 32;
  private static final int GRANULES_PER_PATCH = 128;
  private static final int LOCK_POLL_MILLIS = 20;

  private final Leaf leaf;
  private final List<FieldKey> fields;
  private final Client client;

  /** Whoever the loading is for. */
  interface Client {
    /** Runs the body on a connection to this worker's server, and gives that back. */
    <T> T withLease(Function<Lease, T> body);

    /** Throws if the work is no longer wanted. */
    void checkWanted();

    /** Whether a query waits, so that much should be read only if the query needs it. */
    boolean isWaitedFor();

    /** Says that blocks have been read for the cache. */
    void loaded(int blocks, boolean fromPrimary);
  }

  private record Fetched(BlockRows rows, boolean fromPrimary) {}

  @SuppressWarnings("ArrayRecordComponent")
  private record Patch(Granule granule, Wanted wanted, int[] blocks) {
    boolean isSmall() {
      return blocks.length <= Math.max(ALWAYS_SMALL, wanted.versions().length / 2);
    }
  }

  Loader(Leaf leaf, List<FieldKey> fields, Client client) {
    this.leaf = leaf;
    this.fields = fields;
    this.client = client;
  }

  /**
   * Returns layers that hold the granule's settled blocks, evicted or not. They lack those that
   * have changed again since the query began, and all of them if a field cannot be cached.
   *
   * @param upcoming granules that will be wanted next, ascending
   */
  List<Layer> load(int number, List<Integer> upcoming) {
    Granule granule = leaf.granule(number);
    lock(granule);
    List<Patch> patches = new ArrayList<>();
    try {
      Wanted wanted = leaf.wanted(number);
      List<Layer> layers = new ArrayList<>(granule.layers());
      var coverage = new Coverage(layers, wanted, fields);
      List<Coverage.Gap> gaps = coverage.gaps();
      for (Coverage.Gap gap : gaps) {
        fetch(gap.blocks(), gap.fields())
            .ifPresent(fetched -> {
              client.loaded(fetched.rows.blocks().length, fetched.fromPrimary);
              layers.set(layers.indexOf(gap.layer()), granule.extend(gap.layer(), fetched.rows));
            });
      }
      int[] missing = (gaps.isEmpty() ? coverage : new Coverage(layers, wanted, fields)).missing();
      if (missing.length > 0) {
        patches.add(new Patch(granule, wanted, missing));
        addNearbyPatches(upcoming, patches);
        apply(patches).ifPresent(layers::add);
      }
      return layers;
    } finally {
      patches.stream().skip(1).forEach(patch -> patch.granule.loading().unlock());
      granule.loading().unlock();
    }
  }

  private void lock(Granule granule) {
    try {
      while (!granule.loading().tryLock(LOCK_POLL_MILLIS, TimeUnit.MILLISECONDS)) {
        client.checkWanted();
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw new Unsupported("the worker is shutting down");
    }
  }

  /** Locks each granule that it adds. */
  private void addNearbyPatches(List<Integer> upcoming, List<Patch> patches) {
    int room =
        patches.getFirst().granule.layers().isEmpty()
            ? 0
            : BLOCKS_PER_PATCH - patches.getFirst().blocks.length;
    for (int i = 0; i < Math.min(upcoming.size(), GRANULES_PER_PATCH) && room > 0; i++) {
      Granule granule = leaf.granule(upcoming.get(i));
      if (!granule.layers().isEmpty() && granule.loading().tryLock()) {
        Wanted wanted = leaf.wanted(upcoming.get(i));
        var coverage = new Coverage(granule.layers(), wanted, fields);
        int[] missing = coverage.missing();
        if (missing.length > 0 && missing.length <= room && coverage.gaps().isEmpty()) {
          patches.add(new Patch(granule, wanted, missing));
          room -= missing.length;
        } else {
          granule.loading().unlock();
        }
      }
    }
  }

  /**
   * Returns the first patch's layer. Changed blocks are read in all the cached columns, or those
   * would be lost at the next merge; but not at a query's expense once most have changed.
   */
  private Optional<Layer> apply(List<Patch> patches) {
    Set<FieldKey> all = new LinkedHashSet<>(fields);
    patches.stream()
        .filter(patch -> !client.isWaitedFor() || patch.isSmall())
        .flatMap(patch -> patch.granule.plainFields().stream())
        .filter(field -> !leaf.cached().refuses(List.of(field)))
        .forEach(all::add);
    if (all.isEmpty()) {
      all.add(FieldKey.ROWS);
    }
    int[] blocks = patches.stream().flatMapToInt(patch -> Arrays.stream(patch.blocks)).toArray();
    return fetch(blocks, List.copyOf(all))
        .flatMap(
            fetched -> patches.stream().map(patch -> install(patch, fetched)).toList().getFirst());
  }

  private Optional<Layer> install(Patch patch, Fetched fetched) {
    BlockRows rows = fetched.rows.between(patch.wanted.first(), patch.wanted.end());
    if (rows.blocks().length == 0) {
      return Optional.empty();
    }
    client.loaded(rows.blocks().length, fetched.fromPrimary);
    return Optional.of(patch.granule.add(rows, patch.wanted));
  }

  private Optional<Fetched> fetch(int[] blocks, List<FieldKey> wanted) {
    if (leaf.cached().refuses(fields)) {
      return Optional.empty();
    }
    try {
      return client.withLease(lease -> fetch(lease, blocks, wanted));
    } catch (SqlError e) {
      List<FieldKey> computed = wanted.stream().filter(FieldKey::mayFail).toList();
      if (computed.isEmpty() || e.sqlState().equals(SqlState.OUT_OF_MEMORY)) {
        throw e;
      }
      client.checkWanted();
      leaf.cached().refuse(computed);
      return Optional.empty();
    }
  }

  private Optional<Fetched> fetch(Lease lease, int[] blocks, List<FieldKey> wanted) {
    int[] settled = leaf.reader().select(lease, blocks, true);
    if (settled.length == 0) {
      return Optional.empty();
    }
    BlockRows rows = leaf.reader().read(lease, settled, wanted, "").rows();
    if (rows.blocks().length < settled.length) {
      rows.columns().entrySet().stream()
          .max(Comparator.comparingLong(column -> column.getValue().retainedBytes()))
          .map(Map.Entry::getKey)
          .ifPresent(largest -> leaf.cached().refuse(List.of(largest)));
      return Optional.empty();
    }
    return Optional.of(new Fetched(rows, lease.exact()));
  }
}
