package px.executor.cache;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Which rows of a granule's layers hold the block versions and the columns that a query wants. */
public final class Coverage {
  private final Wanted wanted;
  private final List<FieldKey> fields;

  /** Those that lack a field. */
  private final List<Layer> narrow = new ArrayList<>();

  /** By block: no layer need be searched for it any more. */
  private final boolean[] done;

  private final List<Part> parts = new ArrayList<>();
  private int missing;

  /**
   * Rows of one layer.
   *
   * @param runs pairs of a first row and an end, ascending
   * @param blocks how many they make up
   */
  @SuppressWarnings("ArrayRecordComponent")
  public record Part(Layer layer, int[] runs, int blocks) {}

  /** Blocks that a layer has at the wanted version, but without these fields. */
  @SuppressWarnings("ArrayRecordComponent")
  public record Gap(Layer layer, int[] blocks, List<FieldKey> fields) {}

  public Coverage(List<Layer> layers, Wanted wanted, List<FieldKey> fields) {
    this.wanted = wanted;
    this.fields = fields;
    long[] versions = wanted.versions();
    done = new boolean[versions.length];
    for (int i = 0; i < versions.length; i++) {
      done[i] = versions[i] < 0;
      missing += done[i] ? 0 : 1;
    }
    for (Layer layer : layers) {
      if (missing == 0) {
        break;
      } else if (layer.hasAll(fields)) {
        take(layer);
      } else {
        narrow.add(layer);
      }
    }
  }

  private void take(Layer layer) {
    int start = missing == done.length ? layer.find(wanted) : -1;
    if (start >= 0) {
      parts.add(
          new Part(layer, new int[] {layer.start(start), layer.start(start + missing)}, missing));
      Arrays.fill(done, true);
      missing = 0;
    } else {
      takeSome(layer);
    }
  }

  private void takeSome(Layer layer) {
    int[] runs = new int[2];
    int length = 0;
    int blocks = 0;
    for (int position = 0; position < layer.blockCount(); position++) {
      if (claim(layer, position, done)) {
        blocks++;
        if (length == 0 || runs[length - 1] != layer.start(position)) {
          runs = length == runs.length ? Arrays.copyOf(runs, 2 * length) : runs;
          runs[length] = layer.start(position);
          length += 2;
        }
        runs[length - 1] = layer.start(position + 1);
      }
    }
    if (blocks > 0) {
      parts.add(new Part(layer, Arrays.copyOf(runs, length), blocks));
      missing -= blocks;
    }
  }

  private boolean claim(Layer layer, int position, boolean[] claimed) {
    int i = layer.block(position) - wanted.first();
    if (i < 0
        || i >= claimed.length
        || claimed[i]
        || wanted.versions()[i] != layer.version(position)) {
      return false;
    }
    claimed[i] = true;
    return true;
  }

  public List<Part> parts() {
    return parts;
  }

  public boolean isComplete() {
    return missing == 0;
  }

  /** The wanted blocks that are in no part. */
  public int[] missing() {
    int[] blocks = new int[missing];
    for (int i = 0, found = 0; found < missing; i++) {
      if (!done[i]) {
        blocks[found++] = wanted.first() + i;
      }
    }
    return blocks;
  }

  /** The missing blocks for which it is enough to read some more columns. */
  public List<Gap> gaps() {
    List<Gap> gaps = new ArrayList<>();
    boolean[] claimed = done.clone();
    for (Layer layer : narrow) {
      List<FieldKey> lacking =
          fields.stream().filter(field -> !layer.columns().containsKey(field)).toList();
      int[] blocks =
          IntStream.range(0, layer.blockCount())
              .filter(position -> claim(layer, position, claimed))
              .map(layer::block)
              .toArray();
      if (blocks.length > 0) {
        gaps.add(new Gap(layer, blocks, lacking));
      }
    }
    return gaps;
  }
}
