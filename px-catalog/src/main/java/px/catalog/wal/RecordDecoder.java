package px.catalog.wal;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads, of each record, only which heap blocks it changes and whether it ends a transaction.
 * Changes wait here until their transaction commits, and then go to the map. Pruning, freezing,
 * hint bits and row locks change nothing that a query can see, and are ignored.
 */
final class RecordDecoder implements RecordAssembler.Listener {
  private static final int XLOG = 0;
  private static final int TRANSACTION = 1;
  private static final int DATABASE = 4;
  private static final int HEAP2 = 9;
  private static final int HEAP = 10;

  private static final int XLOG_SWITCH = 0x40;
  private static final int XLOG_FULL_PAGE = 0xB0;
  private static final int OPERATION = 0x70;
  private static final int HEAP_INSERT = 0x00;
  private static final int HEAP_DELETE = 0x10;
  private static final int HEAP_UPDATE = 0x20;
  private static final int HEAP_HOT_UPDATE = 0x40;
  private static final int HEAP2_MULTI_INSERT = 0x50;
  private static final int COMMIT = 0x00;
  private static final int ABORT = 0x20;
  private static final int COMMIT_PREPARED = 0x30;
  private static final int ABORT_PREPARED = 0x40;
  private static final int HAS_INFO = 0x80;

  private static final int MAIN_DATA_SHORT = 255;
  private static final int MAIN_DATA_LONG = 254;
  private static final int ORIGIN = 253;
  private static final int TOP_LEVEL_XID = 252;
  private static final int FORK = 0x0F;
  private static final int HAS_IMAGE = 0x10;
  private static final int SAME_FILE = 0x80;
  private static final int IMAGE_HAS_HOLE = 0x01;
  private static final int IMAGE_COMPRESSED = 0x1C;

  private final WalFormat format;
  private final ChangeMap map;
  private final Map<Integer, PendingChanges> pending = new HashMap<>();

  RecordDecoder(WalFormat format, ChangeMap map) {
    this.format = format;
    this.map = map;
  }

  @Override
  public boolean onRecord(ByteBuffer record, long end) {
    int xid = record.getInt(4);
    int info = record.get(16) & 0xF0;
    int manager = Byte.toUnsignedInt(record.get(17));
    if (changesRows(manager, info)) {
      if (xid != 0) {
        readHeaders(record, pending.computeIfAbsent(xid, _ -> new PendingChanges()));
      }
    } else if (manager == TRANSACTION) {
      endTransaction(record, xid, info, end);
    } else if (manager == DATABASE) {
      readHeaders(record, null);
      map.replaceDatabase(record.getInt(), end);
    }
    return manager == XLOG && info == XLOG_SWITCH;
  }

  private static boolean changesRows(int manager, int info) {
    int operation = info & OPERATION;
    return switch (manager) {
      case HEAP ->
          operation == HEAP_INSERT
              || operation == HEAP_DELETE
              || operation == HEAP_UPDATE
              || operation == HEAP_HOT_UPDATE;
      case HEAP2 -> operation == HEAP2_MULTI_INSERT;
      case XLOG -> info == XLOG_FULL_PAGE;
      default -> false;
    };
  }

  /**
   * Adds the record's main-fork blocks to {@code changes}, and leaves the buffer at the main data.
   */
  private static void readHeaders(ByteBuffer record, @Nullable PendingChanges changes) {
    record.position(RecordAssembler.RECORD_HEADER);
    int payload = 0;
    int mainData = 0;
    long file = 0;
    while (record.remaining() > payload + mainData) {
      switch (Byte.toUnsignedInt(record.get())) {
        case MAIN_DATA_SHORT -> mainData = Byte.toUnsignedInt(record.get());
        case MAIN_DATA_LONG -> mainData = record.getInt();
        case ORIGIN -> record.getShort();
        case TOP_LEVEL_XID -> record.getInt();
        default -> {
          int flags = record.get();
          payload += Short.toUnsignedInt(record.getShort());
          payload += (flags & HAS_IMAGE) != 0 ? readImageLength(record) : 0;
          file = (flags & SAME_FILE) != 0 ? file : readFile(record);
          int block = record.getInt();
          if (changes != null && (flags & FORK) == 0) {
            changes.add(file, block);
          }
        }
      }
    }
    record.position(record.limit() - mainData);
  }

  private static int readImageLength(ByteBuffer record) {
    int length = Short.toUnsignedInt(record.getShort());
    record.getShort();
    int flags = record.get();
    if ((flags & IMAGE_HAS_HOLE) != 0 && (flags & IMAGE_COMPRESSED) != 0) {
      record.getShort();
    }
    return length;
  }

  /**
   * Leaves out the tablespace: two files that share a key only make each other's blocks look newer.
   */
  static long readFile(ByteBuffer record) {
    record.getInt();
    return ChangeMap.fileKey(record.getInt(), record.getInt());
  }

  private void endTransaction(ByteBuffer record, int headerXid, int info, long end) {
    int operation = info & OPERATION;
    boolean commits = operation == COMMIT || operation == COMMIT_PREPARED;
    if (!commits && operation != ABORT && operation != ABORT_PREPARED) {
      return;
    }
    readHeaders(record, null);
    TransactionEnd outcome = TransactionEnd.read(record, headerXid, (info & HAS_INFO) != 0, format);
    List<PendingChanges> changes = new ArrayList<>();
    takePending(outcome.xid(), changes);
    outcome.subtransactions().forEach(xid -> takePending(xid, changes));
    if (commits) {
      map.commit(outcome, changes, end);
    } else {
      map.abort(outcome);
    }
  }

  private void takePending(int xid, List<PendingChanges> into) {
    PendingChanges changes = pending.remove(xid);
    if (changes != null) {
      into.add(changes);
    }
  }
}
