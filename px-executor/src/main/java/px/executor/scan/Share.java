package px.executor.scan;

import java.util.List;
import java.util.stream.IntStream;
import px.executor.cache.FieldKey;

/**
 * What one node reads of one leaf.
 *
 * @param granules their numbers, ascending
 */
record Share(Leaf leaf, List<Integer> granules) {
  /** The blocks that only the primary shows as the query must see them. */
  int[] unsettled() {
    if (leaf.versions().settled()) {
      return new int[0];
    }
    return granules.stream()
        .flatMapToInt(granule ->
            IntStream.of(
                leaf.versions().unsettled(leaf.firstBlock(granule), leaf.endBlock(granule))))
        .toArray();
  }

  boolean isCached(List<FieldKey> fields) {
    return granules.stream().allMatch(granule -> leaf.isCached(granule, fields));
  }

  /** Those after the one at that position. */
  List<Integer> after(int position) {
    return granules.subList(position + 1, granules.size());
  }
}
