package px.catalog.wal;

import com.google.common.base.Splitter;
import com.google.common.primitives.Longs;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import px.catalog.Unsupported;

/**
 * Where recent transactions committed, by transaction id. Ids here are 64 bits wide. A transaction
 * that is still open when the ring passes it is followed on its own, so that a long batch job does
 * not turn PX off.
 */
final class CommitRing {
  private static final int RECENT_ENDS = 1 << 14;
  private static final int MAX_STRAGGLERS = 1 << 14;
  private static final long OPEN = 0;

  /** The end of an aborted transaction or a subtransaction, which never lowers a cut. */
  private static final long NO_COMMIT = Long.MAX_VALUE;

  private final long startXid;
  private final long[] ends;
  private final Map<Long, Long> stragglers = new HashMap<>();
  private final long[] endTimes = new long[RECENT_ENDS];
  private int nextEndTime;
  private int endedStragglers;
  private long newestXid;

  /** Every transaction from {@code startXid} on is seen whole; {@code size} is a power of two. */
  CommitRing(long startXid, int size) {
    this.startXid = startXid;
    this.newestXid = startXid;
    this.ends = new long[size];
  }

  void commit(TransactionEnd transaction, long end) {
    add(transaction, end);
  }

  void abort(TransactionEnd transaction) {
    add(transaction, NO_COMMIT);
  }

  /** Whether a recent transaction of this epoch ended at that time. */
  boolean hasEndTime(long time) {
    return Longs.contains(endTimes, time);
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
    long xmax = Long.parseLong(parts.get(1));
    if (xmin < startXid) {
      throw new Unsupported(
          "transaction %d on the primary began writing before px started following the WAL, and was still open"
              .formatted(xmin));
    }
    if (!inRing(xmax)) {
      throw new Unsupported("the snapshot is over %d transactions old".formatted(ends.length));
    }
    long cut = limit;
    for (String running : Splitter.on(',').omitEmptyStrings().split(parts.get(2))) {
      cut = Math.min(cut, justBefore(Long.parseLong(running)));
    }
    for (long xid = xmax; xid <= newestXid; xid++) {
      cut = Math.min(cut, justBefore(xid));
    }
    return cut;
  }

  private long justBefore(long xid) {
    Long end =
        xid > newestXid
            ? Long.valueOf(OPEN)
            : inRing(xid) ? Long.valueOf(ends[slot(xid)]) : stragglers.get(xid);
    if (end == null) {
      throw new Unsupported(
          "transaction %d on the primary is over %d transactions old".formatted(xid, ends.length));
    }
    return end == OPEN ? Long.MAX_VALUE : end - 1;
  }

  private void add(TransactionEnd transaction, long end) {
    transaction.subtransactions().forEach(xid -> set(widen(xid), NO_COMMIT));
    long xid = widen(transaction.xid());
    set(xid, end);
    if (xid >= startXid) {
      endTimes[nextEndTime] = transaction.time();
      nextEndTime = (nextEndTime + 1) % RECENT_ENDS;
    }
  }

  private void set(long xid, long end) {
    while (newestXid < xid) {
      newestXid++;
      recycle(newestXid - ends.length);
    }
    if (inRing(xid)) {
      ends[slot(xid)] = end;
    } else if (stragglers.replace(xid, end) != null) {
      endedStragglers++;
    }
  }

  private void recycle(long xid) {
    if (ends[slot(xid)] == OPEN && xid >= startXid) {
      if (stragglers.size() == MAX_STRAGGLERS && endedStragglers > 0) {
        stragglers.values().removeIf(end -> end != OPEN);
        endedStragglers = 0;
      }
      if (stragglers.size() < MAX_STRAGGLERS) {
        stragglers.put(xid, OPEN);
      }
    }
    ends[slot(xid)] = OPEN;
  }

  private boolean inRing(long xid) {
    return xid > newestXid - ends.length;
  }

  private long widen(int xid) {
    return newestXid + (xid - (int) newestXid);
  }

  private int slot(long xid) {
    return (int) xid & (ends.length - 1);
  }
}
