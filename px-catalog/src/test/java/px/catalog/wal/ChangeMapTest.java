package px.catalog.wal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import px.catalog.Unsupported;

class ChangeMapTest {
  private static final int DATABASE = 5;
  private static final ChangeMap.Limits SMALL = new ChangeMap.Limits(64 << 10, 8, 64);

  private final ChangeMap map = new ChangeMap(100, SMALL);

  @Test
  void theCutStopsBeforeTheFirstCommitThatTheSnapshotCannotSee() {
    commit(101, 1000);
    commit(100, 2000);
    commit(102, 3000);
    commit(103, 4000);

    assertThat(map.cut("104:104:", 5000)).isEqualTo(5000);
    assertThat(map.cut("103:103:", 5000)).isEqualTo(3999);
    assertThat(map.cut("100:104:100", 5000)).isEqualTo(1999);
    assertThat(map.cut("104:106:104,105", 3500)).isEqualTo(3500);
  }

  @Test
  void transactionIdsWrapAround() {
    long start = (1L << 32) - 2;
    ChangeMap wrapping = new ChangeMap(start, SMALL);
    wrapping.commit(end((int) start), List.of(), 1000);
    wrapping.commit(end(3), List.of(), 2000);

    assertThat(wrapping.cut("%d:%<d:".formatted(start + 5), 9000)).isEqualTo(1999);
    assertThat(wrapping.cut("%d:%<d:".formatted(start + 6), 9000)).isEqualTo(9000);
  }

  @Test
  void aSnapshotOlderThanTheStreamOrTheRingIsRefused() {
    assertThatThrownBy(() -> map.cut("99:101:99", 1))
        .isInstanceOf(Unsupported.class)
        .hasMessageContaining("before px started");
    commit(200, 1000);
    assertThatThrownBy(() -> map.cut("120:120:", 1))
        .isInstanceOf(Unsupported.class)
        .hasMessageContaining("transactions old");
  }

  @Test
  void aTransactionMayStayOpenLongerThanTheRing() {
    IntStream.range(101, 300).forEach(xid -> commit(xid, xid * 10L));
    assertThat(map.cut("100:300:100", 5000)).isEqualTo(5000);
    commit(100, 4000);
    assertThat(map.cut("100:300:100", 5000)).isEqualTo(3999);
    assertThatThrownBy(() -> map.cut("101:300:101", 5000)).hasMessageContaining("transactions old");
  }

  @Test
  void aBoundedMapAndItsMirrorsNeverUnderstateAVersion() {
    Random random = new Random(1);
    int files = 20;
    long[][] truth = new long[files][40 * FileVersions.CHUNK];
    FileVersions[] mirrors =
        Stream.generate(FileVersions::new).limit(files).toArray(FileVersions[]::new);
    long[] heard = new long[files];
    for (int lsn = 1; lsn <= 3000; lsn++) {
      int file = random.nextInt(lsn % 50 == 0 ? files : 3);
      int from = random.nextInt(truth[file].length);
      int to = Math.min(truth[file].length, from + 1 + random.nextInt(lsn % 10 == 0 ? 1500 : 3));
      Arrays.fill(truth[file], from, to, lsn);
      change(file, IntStream.range(from, to), lsn);
      assertThat(map.bytes()).isLessThan(2 * SMALL.bytes());
      if (lsn % 25 == 0) {
        int asked = random.nextInt(files);
        FileVersions mirror = mirrors[asked].with(map.changesAfter(DATABASE, asked, heard[asked]));
        mirrors[asked] = mirror;
        heard[asked] = lsn;
        assertThat(
                IntStream.range(0, truth[asked].length)
                    .filter(block -> mirror.version(block) < truth[asked][block]))
            .isEmpty();
      }
    }
  }

  @Test
  void rangeQuestionsAgreeWithSingleBlocksAndOldMirrorsStayAsTheyWere() {
    Random random = new Random(2);
    change(1, random.ints(300, 0, 3000), 10);
    change(1, IntStream.range(500, 1600), 20);
    FileVersions old = new FileVersions().with(map.changesAfter(DATABASE, 1, 0));
    change(1, random.ints(100, 0, 4000), 30);
    FileVersions versions = old.with(map.changesAfter(DATABASE, 1, 20));

    assertThat(IntStream.range(0, 5000).mapToLong(old::version).max()).hasValue(20);
    for (int i = 0; i < 300; i++) {
      int from = random.nextInt(4500);
      int to = from + 1 + random.nextInt(1200);
      assertThat(IntStream.range(from, to).mapToLong(versions::version).max())
          .hasValue(versions.newest(from, to));
      assertThat(versions.changedAfter(from, to, 10))
          .isEqualTo(
              IntStream.range(from, to).filter(block -> versions.version(block) > 10).toArray());
    }
  }

  @Test
  void aDeltaGrowsWithTheChangeAndNotWithTheTable() {
    change(1, IntStream.range(0, 200_000), 10);
    change(1, IntStream.of(77_777), 20);

    assertThat(map.changesAfter(DATABASE, 1, 10).runs()).containsExactly(77_777, 77_778, 20);
    assertThat(map.changesAfter(DATABASE, 1, 20).runs()).isEmpty();
  }

  @Test
  void aHugeScatteredTransactionIsBoundedAndLosesNoBlock() {
    PendingChanges pending = new PendingChanges();
    BitSet missing = new BitSet();
    new Random(3)
        .ints(300_000, 0, 50_000_000)
        .forEach(block -> {
          pending.add(1, block);
          missing.set(block);
        });
    AtomicInteger ranges = new AtomicInteger();
    pending.forEach((_, from, to) -> {
      ranges.incrementAndGet();
      missing.clear(from, to);
    });

    assertThat(missing.cardinality()).isZero();
    assertThat(ranges.get()).isLessThanOrEqualTo(PendingChanges.MAX_RANGES);
  }

  @Test
  void aWaitEndsWithTheEpoch() {
    map.end();
    assertThatThrownBy(() -> map.await(1, Duration.ofMinutes(5)))
        .hasMessageContaining("lost its WAL stream");
  }

  private void commit(int xid, long lsn) {
    map.commit(end(xid), List.of(), lsn);
  }

  private void change(int file, IntStream blocks, long lsn) {
    PendingChanges pending = new PendingChanges();
    blocks.forEach(block -> pending.add(ChangeMap.fileKey(DATABASE, file), block));
    map.commit(end(100), List.of(pending), lsn);
  }

  private static TransactionEnd end(int xid) {
    return new TransactionEnd(xid, 0, List.of(), List.of(), Set.of());
  }
}
