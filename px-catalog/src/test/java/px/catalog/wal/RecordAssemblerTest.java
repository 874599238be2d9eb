package px.catalog.wal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RecordAssemblerTest {
  private static final WalFormat FORMAT = new WalFormat(15, 256, 1024);
  private static final int LENGTH = 1 << 16;

  private record Written(int start, long end) {}

  private final ByteBuffer wal = ByteBuffer.allocate(LENGTH).order(ByteOrder.LITTLE_ENDIAN);
  private final List<Written> written = new ArrayList<>();
  private final Random random = new Random(1);

  @BeforeEach
  void writeRecords() {
    while (wal.position() < LENGTH - 4096) {
      write(24 + random.nextInt(random.nextInt(8) == 0 ? 2500 : 100));
    }
    wal.flip();
  }

  @Test
  void findsEveryWholeRecordFromAnySegmentInPiecesOfAnySize() {
    for (int start = 0; start < LENGTH / 2; start += FORMAT.segmentSize()) {
      List<Long> ends = new ArrayList<>();
      RecordAssembler assembler = new RecordAssembler(FORMAT, start, (_, end) -> !ends.add(end));
      for (int at = start; at < wal.limit(); ) {
        int size = Math.min(wal.limit() - at, 1 + random.nextInt(start % 2048 == 0 ? 9 : 900));
        assembler.feed(wal.slice(at, size));
        at += size;
      }
      int from = start;
      assertThat(ends)
          .isEqualTo(
              written.stream().filter(record -> record.start() >= from).map(Written::end).toList());
    }
  }

  @Test
  void refusesADamagedRecord() {
    wal.put(45, (byte) ~wal.get(45));
    assertThatThrownBy(this::readAll).hasMessageContaining("wrong checksum");
  }

  @Test
  void refusesAnUnknownMagicAndVersion() {
    wal.putShort(512, (short) 0xD1FF);
    assertThatThrownBy(this::readAll).hasMessageContaining("unknown page magic D1FF");
    assertThatThrownBy(() -> new WalFormat(14, 8192, 1 << 24)).hasMessageContaining("15 to 18");
  }

  @Test
  void theInsertPositionSkipsPageHeaders() {
    assertThat(FORMAT.recordEnd(256 + 24)).isEqualTo(256);
    assertThat(FORMAT.recordEnd(1024 + 40)).isEqualTo(1024);
    assertThat(FORMAT.recordEnd(256 + 40)).isEqualTo(256 + 40);
  }

  private void readAll() {
    new RecordAssembler(FORMAT, 0, (_, _) -> false).feed(wal);
  }

  private void write(int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    ByteBuffer record = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).putInt(0, length);
    CRC32C crc = new CRC32C();
    crc.update(bytes, 24, length - 24);
    crc.update(bytes, 0, 20);
    record.putInt(20, (int) crc.getValue());
    int start = wal.position();
    for (int i = 0; i < length; i++) {
      int page = wal.position();
      if (page % FORMAT.pageSize() == 0) {
        wal.putShort((short) FORMAT.magic())
            .putShort((short) (i == 0 ? 0 : 1))
            .putInt(1)
            .putLong(page)
            .putInt(i == 0 ? 0 : length - i);
        wal.position(page + FORMAT.headerSize(page));
      }
      wal.put(bytes[i]);
    }
    wal.position((wal.position() + 7) & -8);
    written.add(new Written(start, wal.position()));
  }
}
