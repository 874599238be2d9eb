package px.catalog.wal;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * What a commit or abort record says.
 *
 * @param time in microseconds since 2000
 * @param catalogs the databases whose catalogs changed; 0 for the shared catalogs
 */
record TransactionEnd(
    int xid,
    long time,
    List<Integer> subtransactions,
    List<Long> droppedFiles,
    Set<Integer> catalogs) {
  private static final int HAS_DATABASE = 1;
  private static final int HAS_SUBTRANSACTIONS = 2;
  private static final int HAS_DROPPED_FILES = 4;
  private static final int HAS_INVALIDATIONS = 8;
  private static final int HAS_PREPARED_XID = 16;
  private static final int HAS_DROPPED_STATISTICS = 256;

  private static final int INVALIDATION_SIZE = 16;
  private static final int STORAGE_INVALIDATION = -3;
  private static final int SNAPSHOT_INVALIDATION = -5;

  /** Reads the record's main data, whose parts come in this order, each if its flag is set. */
  static TransactionEnd read(ByteBuffer data, int headerXid, boolean hasFlags, WalFormat format) {
    long time = data.getLong();
    int flags = hasFlags ? data.getInt() : 0;
    if ((flags & HAS_DATABASE) != 0) {
      data.getLong();
    }
    List<Integer> subtransactions = new ArrayList<>();
    for (int left = count(data, flags, HAS_SUBTRANSACTIONS); left > 0; left--) {
      subtransactions.add(data.getInt());
    }
    List<Long> droppedFiles = new ArrayList<>();
    for (int left = count(data, flags, HAS_DROPPED_FILES); left > 0; left--) {
      droppedFiles.add(RecordDecoder.readFile(data));
    }
    int statistics = count(data, flags, HAS_DROPPED_STATISTICS);
    data.position(data.position() + statistics * format.droppedStatisticSize());
    Set<Integer> catalogs = new HashSet<>();
    for (int left = count(data, flags, HAS_INVALIDATIONS); left > 0; left--) {
      int kind = data.get(data.position());
      // A snapshot invalidation stands for comments, dependencies and the like, which never change
      // alone in a way that matters; and those of shared catalogs would touch every database.
      if (kind != STORAGE_INVALIDATION && kind != SNAPSHOT_INVALIDATION) {
        catalogs.add(data.getInt(data.position() + 4));
      }
      data.position(data.position() + INVALIDATION_SIZE);
    }
    int xid = (flags & HAS_PREPARED_XID) != 0 ? data.getInt() : headerXid;
    return new TransactionEnd(xid, time, subtransactions, droppedFiles, catalogs);
  }

  private static int count(ByteBuffer data, int flags, int part) {
    return (flags & part) != 0 ? data.getInt() : 0;
  }
}
