package px.catalog.wal;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/**
 * The blocks that one open transaction has changed, as a bounded number of ranges for each file.
 */
final class PendingChanges {
  static final int MAX_RANGES = 1 << 16;

  /** Receives the blocks from {@code from} up to but not including {@code to}. */
  interface RangeConsumer {
    void accept(long file, int from, int to);
  }

  private final Map<Long, Ranges> files = HashMap.newHashMap(2);

  void add(long file, int block) {
    if (block >= 0 && block < FileVersions.MAX_BLOCKS) {
      files.computeIfAbsent(file, _ -> new Ranges()).add(block);
    }
  }

  void forEach(RangeConsumer consumer) {
    files.forEach((file, ranges) -> {
      for (int i = 0; i < ranges.count; i++) {
        consumer.accept(file, from(ranges.packed[i]), to(ranges.packed[i]));
      }
    });
  }

  private static long pack(int from, int to) {
    return (long) from << 32 | to;
  }

  private static int from(long range) {
    return (int) (range >>> 32);
  }

  private static int to(long range) {
    return (int) range;
  }

  private static final class Ranges {
    private long[] packed = new long[2];
    private int count;

    void add(int block) {
      // A bulk update alternates between the block it reads and the block it fills.
      for (int i = Math.max(0, count - 2); i < count; i++) {
        if (block >= from(packed[i]) && block <= to(packed[i])) {
          packed[i] = pack(from(packed[i]), Math.max(to(packed[i]), block + 1));
          return;
        }
      }
      if (count == MAX_RANGES) {
        coarsen();
      } else if (count == packed.length) {
        packed = Arrays.copyOf(packed, count * 2);
      }
      packed[count++] = pack(block, block + 1);
    }

    /** Joins neighbours across ever wider gaps, until half the room is free. */
    private void coarsen() {
      Arrays.sort(packed, 0, count);
      for (int gap = 0; count > MAX_RANGES / 2; gap = gap * 2 + 1) {
        int last = 0;
        for (int i = 1; i < count; i++) {
          if (from(packed[i]) - to(packed[last]) <= gap) {
            packed[last] = pack(from(packed[last]), Math.max(to(packed[last]), to(packed[i])));
          } else {
            packed[++last] = packed[i];
          }
        }
        count = last + 1;
      }
    }
  }
}
