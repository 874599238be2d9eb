package px.catalog.wal;

import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import px.catalog.Unsupported;

/**
 * What has been committed since one WAL stream began: its <em>epoch</em>. A block's version never
 * falls below its last commit, so memory is bounded by giving blocks newer versions than they need,
 * which costs cache hits and never an answer. One thread writes; any may read.
 */
public final class ChangeMap {
  /** How much the map may remember. */
  record Limits(long bytes, int files, int transactions) {
    static final Limits DEFAULT = new Limits(64L << 20, 100_000, 1 << 20);
  }

  private final long epoch = ThreadLocalRandom.current().nextLong(1, Long.MAX_VALUE);
  private final Limits limits;
  private final CommitRing ring;
  private final Map<Long, FileVersions> files = new HashMap<>();
  private final Set<Long> droppedFiles = new HashSet<>();
  private final Map<Integer, Long> databaseFloors = new HashMap<>();
  private final Map<Integer, Long> catalogChanges = new ConcurrentHashMap<>();
  private long bytes;
  private long nextCoarsening;
  private volatile long position;
  private volatile boolean ended;

  ChangeMap(long startXid, Limits limits) {
    this.limits = limits;
    this.ring = new CommitRing(startXid, limits.transactions());
    this.nextCoarsening = limits.bytes();
  }

  static long fileKey(int database, int file) {
    return (long) database << 32 | Integer.toUnsignedLong(file);
  }

  public long epoch() {
    return epoch;
  }

  /** Every commit that ends at or before this position is in the map. */
  public long position() {
    return position;
  }

  /** Whether {@link #position} reaches {@code lsn} in time. */
  public boolean await(long lsn, Duration timeout) {
    if (position >= lsn) {
      return true;
    }
    long deadline = System.nanoTime() + timeout.toNanos();
    synchronized (this) {
      while (position < lsn) {
        long left = deadline - System.nanoTime();
        if (ended) {
          throw new Unsupported("px lost its WAL stream from the primary");
        } else if (left <= 0) {
          return false;
        }
        try {
          TimeUnit.NANOSECONDS.timedWait(this, left);
        } catch (InterruptedException _) {
          Thread.currentThread().interrupt();
          throw new Unsupported("the wait for the primary's WAL was interrupted");
        }
      }
    }
    return true;
  }

  /**
   * The highest LSN, up to {@code limit}, such that the snapshot sees every commit up to it. The
   * map must have reached {@code limit}. Throws {@link Unsupported} if the snapshot is older than
   * the map's memory.
   */
  public synchronized long cut(String snapshot, long limit) {
    return ring.cut(snapshot, limit);
  }

  /** The newest version of any block of the file. */
  public synchronized long newest(int database, int file) {
    FileVersions versions = files.get(fileKey(database, file));
    return Math.max(
        databaseFloors.getOrDefault(database, 0L), versions == null ? 0 : versions.newest());
  }

  /** The file's changes after {@code lsn}, complete through any position read before this call. */
  public synchronized FileDelta changesAfter(int database, int file, long lsn) {
    FileVersions versions =
        Objects.requireNonNullElseGet(files.get(fileKey(database, file)), FileVersions::new);
    return versions.deltaAfter(lsn, databaseFloors.getOrDefault(database, 0L));
  }

  /** The last commit that changed the database's catalog or a shared one. */
  public long lastCatalogChange(int database) {
    return Math.max(catalogChanges.getOrDefault(database, 0L), catalogChanges.getOrDefault(0, 0L));
  }

  /** Whether one of this epoch's recent transactions ended in that very microsecond since 2000. */
  public synchronized boolean hasEndTime(long time) {
    return ring.hasEndTime(time);
  }

  public synchronized long bytes() {
    return bytes;
  }

  synchronized void commit(TransactionEnd transaction, List<PendingChanges> changes, long end) {
    ring.commit(transaction, end);
    for (PendingChanges pending : changes) {
      pending.forEach((file, from, to) -> raise(file, from, to, end));
    }
    transaction.droppedFiles().forEach(file -> drop(file, end));
    transaction.catalogs().forEach(database -> catalogChanges.put(database, end));
    if (files.size() > limits.files()) {
      foldOldFiles();
    }
  }

  synchronized void abort(TransactionEnd transaction) {
    ring.abort(transaction);
  }

  /** A database was created, moved or dropped: all its blocks are new. */
  synchronized void replaceDatabase(int database, long end) {
    databaseFloors.put(database, end);
    catalogChanges.put(database, end);
  }

  synchronized void advance(long lsn) {
    position = lsn;
    notifyAll();
  }

  synchronized void end() {
    ended = true;
    notifyAll();
  }

  private void raise(long file, int from, int to, long end) {
    FileVersions versions = files.get(file);
    long before = versions == null ? 0 : versions.bytes();
    if (versions == null) {
      versions = new FileVersions();
      files.put(file, versions);
    }
    droppedFiles.remove(file);
    versions.raise(from, to, end);
    bytes += versions.bytes() - before;
    if (bytes > nextCoarsening) {
      coarsen();
    }
  }

  /** A query may still name the file, so it stays for now, with every block changed. */
  private void drop(long file, long end) {
    FileVersions tombstone = new FileVersions().with(new FileDelta(end, new long[0]));
    FileVersions old = files.put(file, tombstone);
    bytes += tombstone.bytes() - (old == null ? 0 : old.bytes());
    droppedFiles.add(file);
  }

  /** Drops the detail of the older half of the chunks. */
  private void coarsen() {
    long[] versions =
        files.values().stream().flatMapToLong(FileVersions::detailedVersions).sorted().toArray();
    if (versions.length > 0) {
      files.values().forEach(file -> file.coarsen(versions[versions.length / 2]));
    }
    recount();
  }

  /** Lets the older half of the files go, into a version that their whole database shares. */
  private void foldOldFiles() {
    List<Map.Entry<Long, FileVersions>> oldest =
        files.entrySet().stream()
            .sorted(
                Comparator.<Map.Entry<Long, FileVersions>, Boolean>comparing(
                        file -> !droppedFiles.contains(file.getKey()))
                    .thenComparingLong(file -> file.getValue().newest()))
            .limit(files.size() / 2)
            .map(file -> Map.entry(file.getKey(), file.getValue()))
            .toList();
    for (Map.Entry<Long, FileVersions> file : oldest) {
      if (!droppedFiles.remove(file.getKey())) {
        databaseFloors.merge((int) (file.getKey() >>> 32), file.getValue().newest(), Math::max);
      }
      files.remove(file.getKey());
    }
    recount();
  }

  private void recount() {
    bytes = files.values().stream().mapToLong(FileVersions::bytes).sum();
    // One summary for each chunk of a changed table always stays, and must not cause a pass per
    // commit.
    nextCoarsening = Math.max(limits.bytes(), bytes + limits.bytes() / 8);
  }
}
