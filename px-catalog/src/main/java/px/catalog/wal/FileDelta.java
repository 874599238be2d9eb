package px.catalog.wal;

/**
 * The changes to one file after some LSN, as runs of blocks that share a version.
 *
 * @param floor every block's version is at least this
 * @param runs three numbers for each: its first block, the block after its last, and its version
 */
@SuppressWarnings("ArrayRecordComponent")
public record FileDelta(long floor, long[] runs) {}
