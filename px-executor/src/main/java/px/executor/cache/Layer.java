package px.executor.cache;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import px.executor.vector.Batch;
import px.executor.vector.Vector;
import px.executor.vector.VectorBuilder;

/**
 * Some blocks of a granule, each at one version, in some columns; immutable. The rows are in {@code
 * ctid} order. One version of a block always has the same rows, so columns that were read at
 * different times line up.
 */
public final class Layer {
  /** The version of a block that some column lacks. No query asks for it. */
  private static final long DEAD = Long.MIN_VALUE;

  private final int[] blocks;
  private final long[] versions;

  /** The first row of each block, and then the number of rows. */
  private final int[] starts;

  private final Map<FieldKey, Chunk> columns;

  private Layer(int[] blocks, long[] versions, int[] starts, Map<FieldKey, Chunk> columns) {
    this.blocks = blocks;
    this.versions = versions;
    this.starts = starts;
    this.columns = columns;
  }

  /** Of rows that were read at the wanted versions. */
  static Layer of(BlockRows rows, Wanted wanted) {
    Map<FieldKey, Chunk> columns = new HashMap<>();
    rows.columns()
        .forEach((key, values) -> columns.put(key, Chunk.compressed(values, rows.size())));
    long[] versions = Arrays.stream(rows.blocks()).mapToLong(wanted::version).toArray();
    return new Layer(rows.blocks(), versions, rows.starts(), columns);
  }

  public Chunk column(FieldKey key) {
    return Objects.requireNonNull(columns.get(key));
  }

  Map<FieldKey, Chunk> columns() {
    return columns;
  }

  boolean hasAll(List<FieldKey> keys) {
    return columns.keySet().containsAll(keys);
  }

  /** Whether the two differ only in the columns that they have. */
  @SuppressWarnings("ReferenceEquality") // Equal offsets could be those of other versions.
  boolean hasLayoutOf(Layer other) {
    return starts == other.starts;
  }

  /** The position from which it has just the wanted blocks and versions; negative if none. */
  int find(Wanted wanted) {
    int count = wanted.versions().length;
    int first = Arrays.binarySearch(blocks, wanted.first());
    return first >= 0
            && first + count <= blocks.length
            && blocks[first + count - 1] == wanted.end() - 1
            && Arrays.equals(versions, first, first + count, wanted.versions(), 0, count)
        ? first
        : -1;
  }

  int blockCount() {
    return blocks.length;
  }

  int block(int position) {
    return blocks[position];
  }

  long version(int position) {
    return versions[position];
  }

  int start(int position) {
    return starts[position];
  }

  long layoutBytes() {
    return (long) blocks.length * (Integer.BYTES + Long.BYTES + Integer.BYTES);
  }

  boolean needsTuning(Collection<FieldKey> keys) {
    for (FieldKey key : keys) {
      Chunk chunk = columns.get(key);
      if (chunk != null && chunk.needsTuning()) {
        return true;
      }
    }
    return false;
  }

  /** With its busy text decompressed, and the indexes that scans have wanted. */
  Layer tuned() {
    List<Place> all =
        IntStream.range(0, blocks.length).mapToObj(position -> new Place(this, position)).toList();
    Map<FieldKey, Chunk> expanded = new HashMap<>(columns);
    expanded.replaceAll((key, chunk) -> {
      if (chunk.isBusyText()) {
        return concatenate(all, key, false);
      }
      return chunk.needsTuning() ? chunk.indexed() : chunk;
    });
    return new Layer(blocks, versions, starts, expanded);
  }

  Layer without(FieldKey key) {
    Map<FieldKey, Chunk> rest = new HashMap<>(columns);
    return rest.remove(key) == null ? this : new Layer(blocks, versions, starts, rest);
  }

  /**
   * Adds columns that were read for some of its blocks, at its versions. Its other blocks have
   * changed since, and are given up.
   */
  Layer with(BlockRows more) {
    long[] kept = new long[versions.length];
    int[] sourceRows = new int[starts[blocks.length]];
    for (int position = 0; position < blocks.length; position++) {
      int theirs = Arrays.binarySearch(more.blocks(), blocks[position]);
      kept[position] = theirs < 0 ? DEAD : versions[position];
      if (theirs >= 0) {
        int from = more.starts()[theirs];
        int to = more.starts()[theirs + 1];
        if (to - from != starts[position + 1] - starts[position]) {
          throw new IllegalStateException("one version of a block was read with different rows");
        }
        Packed.findAll(from, to, sourceRows, starts[position]);
      }
    }
    Map<FieldKey, Chunk> all = new HashMap<>(columns);
    more.columns().forEach((key, values) -> all.put(key, align(values, more.size(), sourceRows)));
    return new Layer(blocks, kept, starts, all);
  }

  private static Chunk align(Vector values, int count, int[] sourceRows) {
    if (count == sourceRows.length) {
      return Chunk.compressed(values, count);
    }
    if (count == 0) {
      Arrays.fill(sourceRows, -1);
    }
    var aligned = new Vector(values.kind(), sourceRows.length);
    aligned.gatherOrNull(values, sourceRows, sourceRows.length);
    return Chunk.compressed(aligned, sourceRows.length);
  }

  private record Place(Layer layer, int position) {
    long version() {
      return layer.versions[position];
    }

    int rows() {
      return layer.starts[position + 1] - layer.starts[position];
    }
  }

  /** The newest version of each block, in the columns that all the layers that hold one have. */
  static Layer merge(List<Layer> layers) {
    TreeMap<Integer, Place> newest = new TreeMap<>();
    for (Layer layer : layers) {
      for (int position = 0; position < layer.blocks.length; position++) {
        if (layer.versions[position] != DEAD) {
          newest.merge(
              layer.blocks[position],
              new Place(layer, position),
              (older, later) -> later.version() >= older.version() ? later : older);
        }
      }
    }
    List<Place> places = new ArrayList<>(newest.values());
    int[] starts = new int[places.size() + 1];
    Set<Layer> sources = new LinkedHashSet<>();
    for (int i = 0; i < places.size(); i++) {
      Place place = places.get(i);
      starts[i + 1] = starts[i] + place.rows();
      sources.add(place.layer);
    }
    Map<FieldKey, Chunk> columns = new HashMap<>();
    for (FieldKey key : sources.iterator().next().columns.keySet()) {
      if (sources.stream().allMatch(source -> source.columns.containsKey(key))) {
        boolean compress =
            sources.stream().allMatch(source -> source.column(key).mayBeCompressed());
        columns.put(key, concatenate(places, key, compress));
      }
    }
    return new Layer(
        newest.keySet().stream().mapToInt(Integer::intValue).toArray(),
        places.stream().mapToLong(Place::version).toArray(),
        starts,
        columns);
  }

  private static Chunk concatenate(List<Place> places, FieldKey key, boolean compress) {
    var all = new VectorBuilder(key.type().kind());
    all.vector().ensureCapacity(places.stream().mapToInt(Place::rows).sum());
    var some = new Vector(key.type().kind());
    for (Place place : places) {
      Chunk chunk = place.layer.column(key);
      int end = place.layer.starts[place.position + 1];
      for (int row = place.layer.starts[place.position]; row < end; row += Batch.CAPACITY) {
        int count = Math.min(Batch.CAPACITY, end - row);
        chunk.slice(row, count, some);
        all.append(some, count);
      }
    }
    return compress
        ? Chunk.compressed(all.vector(), all.size())
        : Chunk.of(all.vector(), all.size());
  }
}
