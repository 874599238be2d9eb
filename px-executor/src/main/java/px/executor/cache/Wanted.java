package px.executor.cache;

/**
 * What a query must see of a run of blocks.
 *
 * @param versions each block's, from {@code first} on; negative for one that is not to come from
 *     the cache
 */
@SuppressWarnings("ArrayRecordComponent")
public record Wanted(int first, long[] versions) {
  public static final long NOT = -1;

  public int end() {
    return first + versions.length;
  }

  long version(int block) {
    return versions[block - first];
  }
}
