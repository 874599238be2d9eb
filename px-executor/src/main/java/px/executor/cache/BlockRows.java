package px.executor.cache;

import com.google.common.collect.Maps;
import java.util.Arrays;
import java.util.Map;
import px.executor.vector.Vector;

/**
 * The rows of some heap blocks as PostgreSQL sent them, in {@code ctid} order.
 *
 * @param blocks ascending, including those that have no rows
 * @param starts the first row of each block, and then the number of rows
 */
@SuppressWarnings("ArrayRecordComponent")
public record BlockRows(int[] blocks, int[] starts, Map<FieldKey, Vector> columns) {
  public int size() {
    return starts[blocks.length];
  }

  /** Those of its blocks that are from {@code first} up to, but not including, {@code end}. */
  public BlockRows between(int first, int end) {
    int from = position(first);
    int to = position(end);
    if (to - from == blocks.length) {
      return this;
    }
    int count = starts[to] - starts[from];
    return new BlockRows(
        Arrays.copyOfRange(blocks, from, to),
        Arrays.stream(starts, from, to + 1).map(start -> start - starts[from]).toArray(),
        Map.copyOf(
            Maps.transformValues(
                columns,
                all -> {
                  var some = new Vector(all.kind(), count);
                  some.slice(all, starts[from], count);
                  return some;
                })));
  }

  private int position(int block) {
    int found = Arrays.binarySearch(blocks, block);
    return found < 0 ? -found - 1 : found;
  }
}
