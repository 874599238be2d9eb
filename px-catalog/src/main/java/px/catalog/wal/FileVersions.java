package px.catalog.wal;

import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The version of each block of one file: an LSN at or after the end of the last commit that changed
 * it, or 0 if none has in this epoch. Blocks are grouped in chunks, and a chunk whose blocks all
 * share its newest version keeps no detail. Only the change map changes an instance; a mirror makes
 * new ones.
 */
public final class FileVersions {
  static final int CHUNK = 512;
  static final int CHUNK_BYTES = CHUNK * Long.BYTES;

  /** PX reads no table beyond this, which is about 16 TB. */
  public static final int MAX_BLOCKS = Integer.MAX_VALUE / CHUNK * CHUNK;

  private long floor;
  private long newest;
  private long[] chunkNewest = new long[0];
  private long[] @Nullable [] detail = new long[0][];
  private int detailedChunks;

  /** The newest version of any block. */
  public long newest() {
    return newest;
  }

  public long version(int block) {
    int chunk = block / CHUNK;
    if (chunk >= chunkNewest.length) {
      return floor;
    }
    long[] versions = detail[chunk];
    return Math.max(floor, versions == null ? chunkNewest[chunk] : versions[block % CHUNK]);
  }

  /** The newest version among the blocks from {@code from} up to but not including {@code to}. */
  public long newest(int from, int to) {
    long found = floor;
    int end = Math.min(to, chunkNewest.length * CHUNK);
    for (int start = from; start < end; start = chunkEnd(start)) {
      int stop = Math.min(end, chunkEnd(start));
      long[] versions = detail[start / CHUNK];
      if (versions == null || stop - start == CHUNK) {
        found = Math.max(found, chunkNewest[start / CHUNK]);
      } else {
        for (int block = start; block < stop; block++) {
          found = Math.max(found, versions[block % CHUNK]);
        }
      }
    }
    return found;
  }

  /** The blocks of the range whose versions are above {@code lsn}, in order. */
  public int[] changedAfter(int from, int to, long lsn) {
    IntStream.Builder changed = IntStream.builder();
    for (int start = from; start < to; start = chunkEnd(start)) {
      int chunk = start / CHUNK;
      if (floor > lsn || (chunk < chunkNewest.length && chunkNewest[chunk] > lsn)) {
        for (int block = start; block < Math.min(to, chunkEnd(start)); block++) {
          if (version(block) > lsn) {
            changed.add(block);
          }
        }
      }
    }
    return changed.build().toArray();
  }

  /** A copy with the delta applied, which shares the chunks that the delta leaves alone. */
  public FileVersions with(FileDelta delta) {
    long[] runs = delta.runs();
    if (runs.length == 0 && delta.floor() <= floor) {
      return this;
    }
    FileVersions copy = new FileVersions();
    copy.floor = Math.max(floor, delta.floor());
    copy.newest = Math.max(newest, copy.floor);
    copy.chunkNewest = chunkNewest.clone();
    copy.detail = detail.clone();
    copy.detailedChunks = detailedChunks;
    BitSet owned = new BitSet();
    for (int i = 0; i < runs.length; i += 3) {
      for (int chunk = (int) runs[i] / CHUNK;
          chunk <= (runs[i + 1] - 1) / CHUNK && chunk < detail.length;
          chunk++) {
        long[] versions = detail[chunk];
        if (versions != null && !owned.get(chunk)) {
          owned.set(chunk);
          copy.detail[chunk] = versions.clone();
        }
      }
      copy.raise((int) runs[i], (int) runs[i + 1], runs[i + 2]);
    }
    return copy;
  }

  /** About how much memory it takes. */
  public long bytes() {
    return 128 + 16L * chunkNewest.length + (long) detailedChunks * CHUNK_BYTES;
  }

  /** Raises the versions of a range of blocks to at least {@code lsn}. */
  void raise(int from, int to, long lsn) {
    int chunks = Math.ceilDiv(to, CHUNK);
    if (chunks > chunkNewest.length) {
      int capacity = Math.min(chunks + chunks / 4, MAX_BLOCKS / CHUNK);
      chunkNewest = Arrays.copyOf(chunkNewest, capacity);
      detail = Arrays.copyOf(detail, capacity);
    }
    for (int start = from; start < to; start = chunkEnd(start)) {
      int chunk = start / CHUNK;
      int stop = Math.min(to, chunkEnd(start));
      if (stop - start == CHUNK && lsn >= chunkNewest[chunk]) {
        dropDetail(chunk);
      } else {
        long[] versions = detailOf(chunk);
        for (int block = start; block < stop; block++) {
          versions[block % CHUNK] = Math.max(versions[block % CHUNK], lsn);
        }
      }
      chunkNewest[chunk] = Math.max(chunkNewest[chunk], lsn);
    }
    newest = Math.max(newest, lsn);
  }

  /** What a mirror that is complete through {@code lsn} lacks. */
  FileDelta deltaAfter(long lsn, long databaseFloor) {
    LongStream.Builder runs = LongStream.builder();
    for (int chunk = 0; newest > lsn && chunk < chunkNewest.length; chunk++) {
      int end = (chunk + 1) * CHUNK;
      for (int start = chunk * CHUNK; chunkNewest[chunk] > lsn && start < end; ) {
        long version = version(start);
        int stop = detail[chunk] == null ? end : start + 1;
        while (stop < end && version(stop) == version) {
          stop++;
        }
        if (version > lsn) {
          runs.add(start).add(stop).add(version);
        }
        start = stop;
      }
    }
    return new FileDelta(Math.max(floor, databaseFloor), runs.build().toArray());
  }

  /** The newest version of each chunk that keeps detail. */
  LongStream detailedVersions() {
    return IntStream.range(0, detail.length)
        .filter(chunk -> detail[chunk] != null)
        .mapToLong(chunk -> chunkNewest[chunk]);
  }

  /**
   * Gives every block its chunk's newest version, in the chunks that have not changed after {@code
   * lsn}.
   */
  void coarsen(long lsn) {
    for (int chunk = 0; chunk < detail.length; chunk++) {
      if (chunkNewest[chunk] <= lsn) {
        dropDetail(chunk);
      }
    }
  }

  private long[] detailOf(int chunk) {
    long[] versions = detail[chunk];
    if (versions == null) {
      versions = new long[CHUNK];
      Arrays.fill(versions, chunkNewest[chunk]);
      detail[chunk] = versions;
      detailedChunks++;
    }
    return versions;
  }

  private void dropDetail(int chunk) {
    detailedChunks -= detail[chunk] == null ? 0 : 1;
    detail[chunk] = null;
  }

  private static int chunkEnd(int block) {
    return (int) Math.min((block / CHUNK + 1L) * CHUNK, Integer.MAX_VALUE);
  }
}
