package px.catalog.wal;

import static java.util.Objects.requireNonNull;

import java.util.Map;

/** The sizes and the version that fix how a server lays out its WAL. */
public record WalFormat(int majorVersion, int pageSize, int segmentSize) {
  private static final int SHORT_HEADER = 24;
  private static final int LONG_HEADER = 40;
  private static final Map<Integer, Integer> MAGIC =
      Map.of(15, 0xD110, 16, 0xD113, 17, 0xD116, 18, 0xD118);

  public WalFormat {
    if (!MAGIC.containsKey(majorVersion)) {
      throw new UnreadableWal(
          "px reads the WAL of PostgreSQL 15 to 18, and the primary runs " + majorVersion);
    }
  }

  /**
   * The end of the last record, given the insert position, which may point just past a page's
   * header.
   */
  public long recordEnd(long insertLsn) {
    long page = insertLsn - insertLsn % pageSize;
    return insertLsn == page + headerSize(page) ? page : insertLsn;
  }

  int magic() {
    return requireNonNull(MAGIC.get(majorVersion));
  }

  int headerSize(long pageStart) {
    return pageStart % segmentSize == 0 ? LONG_HEADER : SHORT_HEADER;
  }

  long segmentStart(long lsn) {
    return lsn - lsn % segmentSize;
  }

  int droppedStatisticSize() {
    return majorVersion >= 18 ? 16 : 12;
  }
}
