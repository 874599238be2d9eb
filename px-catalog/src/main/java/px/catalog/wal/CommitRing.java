package px.catalog.wal;

import com.google.common.base.Splitter;
import com.google.common.primitives.Longs;
import java.util.List;
import px.catalog.Unsupported;

/** Where recent top-level transactions committed, by transaction id. Ids here are 64 bits wide. */
final class CommitRing {
  private static final int RECENT_ENDS = 1 << 14;

  private final long startXid;
  private final int[] xids;
  private final long[] ends;
  private final long[] endTimes = new long[RECENT_ENDS];
  private int nextEndTime;
  private long newestXid;

  /** Every transaction from {@code startXid} on is seen whole; {@code size} is a power of two. */
  CommitRing(long startXid, int size) {
    this.startXid = startXid;
    this.newestXid = startXid;
    this.xids = new int[size];
    this.ends = new long[size];
  }

  /** Notes when a transaction of this epoch committed or aborted. */
  void addEndTime(int narrowXid, long time) {
    if (widen(narrowXid) >= startXid) {
      endTimes[nextEndTime] = time;
      nextEndTime = (nextEndTime + 1) % RECENT_ENDS;
    }
  }

  boolean hasEndTime(long time) {
    return Longs.contains(endTimes, time);
  }

  void add(int narrowXid, long end) {
    long xid = widen(narrowXid);
    if (xid > newestXid - xids.length) {
      newestXid = Math.max(newestXid, xid);
      xids[slot(xid)] = narrowXid;
      ends[slot(xid)] = end;
    }
  }

  /**
   * The highest LSN, up to {@code limit}, such that the snapshot sees every commit that ends at or
   * before it.
   *
   * @param snapshot the text of a {@code pg_snapshot}: {@code xmin:xmax:running,running}
   */
  long cut(String snapshot, long limit) {
    List<String> parts = Splitter.on(':').splitToList(snapshot);
    long xmin = Long.parseLong(parts.getFirst());
    if (xmin < startXid) {
      throw new Unsupported(
          "transaction %d on the primary began writing before px started following the WAL, and was still open"
              .formatted(xmin));
    }
    if (xmin <= newestXid - xids.length) {
      throw new Unsupported(
          "transaction %d on the primary, or this snapshot, is over %d transactions old"
              .formatted(xmin, xids.length));
    }
    long cut = limit;
    for (String running : Splitter.on(',').omitEmptyStrings().split(parts.get(2))) {
      cut = Math.min(cut, justBefore(Long.parseLong(running)));
    }
    for (long xid = Long.parseLong(parts.get(1)); xid <= newestXid; xid++) {
      cut = Math.min(cut, justBefore(xid));
    }
    return cut;
  }

  private long widen(int xid) {
    return newestXid + (xid - (int) newestXid);
  }

  private long justBefore(long xid) {
    return xids[slot(xid)] == (int) xid && ends[slot(xid)] != 0
        ? ends[slot(xid)] - 1
        : Long.MAX_VALUE;
  }

  private int slot(long xid) {
    return (int) xid & (xids.length - 1);
  }
}
