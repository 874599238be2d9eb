package px.executor.scan;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import px.catalog.Unsupported;
import px.catalog.snapshot.Lease;
import px.catalog.snapshot.QuerySnapshot;
import px.catalog.snapshot.SnapshotReaders;
import px.executor.cache.CachedTable;
import px.executor.cache.FieldKey;
import px.executor.cache.Granule;
import px.executor.replica.ClientSettings;
import px.executor.run.Memory;
import px.executor.run.MemoryPool;
import px.plan.SessionSettings;

/**
 * Fills the cache in the background with what queries had PostgreSQL compute instead. It reads one
 * granule at a time, each in a short transaction of its own, and gives way to queries.
 */
final class Filler implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Filler.class);

  /** A pause between two queries is not idleness. */
  private static final Duration QUIET = Duration.ofMillis(25);

  /** While queries keep coming, it rests so many times as long as it works. */
  private static final int REST_PER_WORK = 10;

  private static final int MOST_JOBS = 4096;
  private static final long MEMORY_BYTES = 8 * BlockReader.MOST_BYTES;

  private final SnapshotReaders readers;
  private final Set<Key> queued = ConcurrentHashMap.newKeySet();
  private final AtomicInteger runningQueries = new AtomicInteger();
  private final Memory memory = new Memory(new MemoryPool(MEMORY_BYTES), MEMORY_BYTES, Path.of(""));
  private final ExecutorService thread =
      new ThreadPoolExecutor(
          0,
          1,
          1,
          TimeUnit.MINUTES,
          new LinkedBlockingQueue<>(),
          Thread.ofPlatform().name("px-filler").daemon().factory(),
          new ThreadPoolExecutor.DiscardPolicy());
  private volatile long lastQueryNanos = System.nanoTime();
  private Duration lastWork = QUIET;

  /**
   * Some fields of some granules.
   *
   * @param basis says which table is meant; the rows are read under a later snapshot
   */
  record Job(QuerySnapshot basis, Share share, List<FieldKey> fields, SessionSettings settings) {}

  private record Key(CachedTable table, Set<FieldKey> fields, List<Integer> granules) {}

  Filler(SnapshotReaders readers) {
    this.readers = readers;
  }

  void queryStarted() {
    runningQueries.incrementAndGet();
  }

  void queryEnded() {
    lastQueryNanos = System.nanoTime();
    runningQueries.decrementAndGet();
  }

  void request(Job job) {
    var key = new Key(job.share.leaf().cached(), Set.copyOf(job.fields), job.share.granules());
    if (queued.size() < MOST_JOBS && queued.add(key)) {
      thread.execute(
          () -> {
            try {
              run(job);
            } catch (InterruptedException _) {
              Thread.currentThread().interrupt();
            } catch (RuntimeException e) {
              LOG.debug("stopped filling the cache; the next query asks again", e);
            } finally {
              queued.remove(key);
            }
          });
    }
  }

  private void run(Job job) throws InterruptedException {
    Leaf known = job.share.leaf();
    for (int granule : job.share.granules()) {
      if (known.cached().isDropped() || job.fields.stream().anyMatch(known.cached()::refuses)) {
        return;
      }
      known.granule(granule).touch(job.fields);
      if (!job.share.isCached(granule, job.fields)) {
        giveWay();
        long start = System.nanoTime();
        fill(job, granule);
        lastWork = Duration.ofNanos(System.nanoTime() - start);
      }
    }
  }

  private void giveWay() throws InterruptedException {
    long deadline = System.nanoTime() + REST_PER_WORK * lastWork.toNanos();
    while (System.nanoTime() - deadline < 0
        && (runningQueries.get() > 0 || System.nanoTime() - lastQueryNanos < QUIET.toNanos())) {
      Thread.sleep(QUIET.dividedBy(2));
    }
  }

  private void fill(Job job, int granule) {
    Leaf known = job.share.leaf();
    // A query that holds the granule may be waiting for the connection that this would take.
    if (!known.granule(granule).loading().tryLock()) {
      return;
    }
    try (Lease lease = readers.fill(job.basis, known.oid())) {
      var reader =
          new BlockReader(known.reader().table(), new ClientSettings(job.settings), memory);
      var leaf = new Leaf(reader, lease.versions(known.oid()), known.cached());
      new Loader(leaf, job.fields, new OneLease(lease)).load(granule, List.of());
    } finally {
      known.granule(granule).loading().unlock();
    }
  }

  private record OneLease(Lease lease) implements Loader.Client {
    @Override
    public <T> T withLease(Function<Lease, T> body) {
      return body.apply(lease);
    }

    @Override
    public void checkWanted() {
      if (Thread.currentThread().isInterrupted()) {
        throw new Unsupported("the worker is shutting down");
      }
    }

    @Override
    public void loaded(Granule granule, int blocks, boolean fromPrimary) {
      LOG.trace("filled {} blocks", blocks);
    }
  }

  @Override
  public void close() {
    thread.shutdownNow();
  }
}
