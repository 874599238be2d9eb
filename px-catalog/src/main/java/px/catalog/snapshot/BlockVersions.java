package px.catalog.snapshot;

import px.catalog.wal.FileVersions;

/**
 * The versions of one table's blocks, as one reader must judge them. Immutable. Ranges run from
 * {@code from} up to but not including {@code to}.
 *
 * <p>A version is an LSN at or after the last commit that changed the block, or 0 if none has in
 * this epoch. A block is <em>settled</em> if its version is at most {@link #cut}. Its rows are then
 * the ones that it had at that version, and still had at the cut. So a copy of settled blocks that
 * is labelled with their newest version {@code x} serves any reader whose cut is at least {@code
 * x}, but for the blocks that this reader finds {@link #changedAfter} {@code x}.
 */
public final class BlockVersions {
  private final FileVersions versions;
  private final long cut;

  BlockVersions(FileVersions versions, long cut) {
    this.versions = versions;
    this.cut = cut;
  }

  public long cut() {
    return cut;
  }

  public long version(int block) {
    return versions.version(block);
  }

  /** Takes constant time for each aligned run of 512 blocks. */
  public long newest(int from, int to) {
    return versions.newest(from, to);
  }

  /** The blocks whose versions are above {@code lsn}, in order. */
  public int[] changedAfter(int from, int to, long lsn) {
    return versions.changedAfter(from, to, lsn);
  }

  /** The blocks that only the primary can show as the snapshot sees them, in order. */
  public int[] unsettled(int from, int to) {
    return changedAfter(from, to, cut);
  }

  public boolean settled(int from, int to) {
    return settled() || newest(from, to) <= cut;
  }

  /** Whether the whole table is settled, blocks added since the snapshot included. */
  public boolean settled() {
    return versions.newest() <= cut;
  }
}
