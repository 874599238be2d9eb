package px.catalog.wal;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.CRC32C;

/**
 * Cuts a stream of WAL bytes into records whose checksums hold. The stream starts at a segment's
 * start, and may arrive in pieces of any size.
 *
 * <pre>
 * page:   magic:2 flags:2 timeline:4 address:8 continued:4 pad:4 [system:8 segment size:4 page size:4]
 * record: length:4 xid:4 previous:8 info:1 manager:1 pad:2 crc:4 body..., aligned to 8 and split across pages
 * </pre>
 */
final class RecordAssembler {
  static final int RECORD_HEADER = 24;
  private static final int CRC_OFFSET = 20;
  private static final int CONTINUES_RECORD = 1;
  private static final int USUAL_CAPACITY = 1 << 19;

  /** Receives each record. */
  interface Listener {
    /** Returns whether the record switches segments, so that the rest of this one is padding. */
    boolean onRecord(ByteBuffer record, long end);
  }

  private final WalFormat format;
  private final Listener listener;
  private final ByteBuffer pageHeader = littleEndian(64);
  private final CRC32C crc = new CRC32C();
  private ByteBuffer record = littleEndian(USUAL_CAPACITY);
  private long position;
  private long paddingEnd;

  /** Bytes still to come of the current record; 0 between records. */
  private int missing;

  /** The current record began before the stream did. */
  private boolean beheaded;

  private boolean firstPage = true;

  RecordAssembler(WalFormat format, long start, Listener listener) {
    this.format = format;
    this.position = start;
    this.listener = listener;
  }

  /** The position of the next byte expected. */
  long position() {
    return position;
  }

  void feed(ByteBuffer bytes) {
    while (bytes.hasRemaining()) {
      int offset = (int) (position % format.pageSize());
      int headerSize = format.headerSize(position - offset);
      if (position < paddingEnd) {
        skip(bytes, (int) Math.min(bytes.remaining(), paddingEnd - position));
      } else if (offset < headerSize) {
        copy(bytes, pageHeader, headerSize - offset);
        if (pageHeader.position() == headerSize) {
          startPage(position - headerSize);
        }
      } else if (missing == 0) {
        // Alignment keeps the length on one page.
        copy(bytes, record, Integer.BYTES - record.position());
        if (record.position() == Integer.BYTES) {
          startRecord();
        }
      } else {
        continueRecord(bytes, Math.min(missing, format.pageSize() - offset));
      }
    }
  }

  private void startPage(long address) {
    int magic = Short.toUnsignedInt(pageHeader.getShort(0));
    if (magic != format.magic()) {
      throw unreadable("unknown page magic %04X".formatted(magic));
    }
    int continued = (pageHeader.getShort(2) & CONTINUES_RECORD) != 0 ? pageHeader.getInt(16) : 0;
    if (firstPage) {
      missing = continued;
      beheaded = continued > 0;
      firstPage = false;
    } else if (continued == 0 && missing > 0) {
      // A crash cut the record short, and the server wrote on from this page.
      missing = 0;
      beheaded = false;
      record.clear();
    }
    if (pageHeader.getLong(8) != address || continued != missing) {
      throw unreadable("a page out of sequence");
    }
    pageHeader.clear();
  }

  private void startRecord() {
    int length = record.getInt(0);
    if (length < RECORD_HEADER || length > 1 << 30) {
      throw unreadable("a record of %d bytes".formatted(length));
    }
    if (length > record.capacity()) {
      record = littleEndian(length).putInt(length);
    }
    missing = length - Integer.BYTES;
  }

  private void continueRecord(ByteBuffer bytes, int wanted) {
    int count = Math.min(wanted, bytes.remaining());
    if (beheaded) {
      skip(bytes, count);
    } else {
      copy(bytes, record, count);
    }
    missing -= count;
    if (missing == 0) {
      paddingEnd = (position + 7) & -8L;
      if (!beheaded) {
        finishRecord();
      }
      beheaded = false;
    }
  }

  private void finishRecord() {
    record.flip();
    crc.reset();
    crc.update(record.slice(RECORD_HEADER, record.limit() - RECORD_HEADER));
    crc.update(record.slice(0, CRC_OFFSET));
    if ((int) crc.getValue() != record.getInt(CRC_OFFSET)) {
      throw unreadable("a record with a wrong checksum");
    }
    if (listener.onRecord(record, paddingEnd)) {
      paddingEnd = format.segmentStart(paddingEnd + format.segmentSize() - 1);
    }
    record = record.capacity() > USUAL_CAPACITY ? littleEndian(USUAL_CAPACITY) : record.clear();
  }

  private void copy(ByteBuffer from, ByteBuffer to, int wanted) {
    int count = Math.min(wanted, from.remaining());
    to.put(to.position(), from, from.position(), count).position(to.position() + count);
    skip(from, count);
  }

  private void skip(ByteBuffer bytes, int count) {
    bytes.position(bytes.position() + count);
    position += count;
  }

  private UnreadableWal unreadable(String what) {
    return new UnreadableWal("the WAL has %s before %s".formatted(what, Lsn.format(position)));
  }

  private static ByteBuffer littleEndian(int capacity) {
    return ByteBuffer.allocate(capacity).order(ByteOrder.LITTLE_ENDIAN);
  }
}
