package px.executor.scan;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import px.catalog.Unsupported;
import px.catalog.snapshot.Lease;
import px.catalog.snapshot.QuerySnapshot;
import px.catalog.snapshot.SnapshotReaders;
import px.executor.cache.FieldKey;
import px.executor.replica.ClientSettings;
import px.executor.run.Memory;
import px.executor.run.MemoryPool;
import px.plan.SessionSettings;

/**
 * The one thread that reads for the cache's sake and not for a query. It works in short
 * transactions of its own, and gives way to queries before each.
 */
final class Background implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Background.class);

  /** A pause between two queries is not idleness. */
  private static final Duration QUIET = Duration.ofMillis(25);

  /** While queries keep coming, it rests so many times as long as it works. */
  private static final int REST_PER_WORK = 10;

  private static final Duration LONGEST_REST = Duration.ofSeconds(2);
  private static final long MEMORY_BYTES = 8 * BlockReader.MOST_BYTES;

  private final SnapshotReaders readers;
  private final AtomicInteger runningQueries = new AtomicInteger();
  private final Memory memory = new Memory(new MemoryPool(MEMORY_BYTES), MEMORY_BYTES, Path.of(""));
  private final ScheduledExecutorService thread =
      new ScheduledThreadPoolExecutor(
          1,
          Thread.ofPlatform().name("px-cache-reader").daemon().factory(),
          new ThreadPoolExecutor.DiscardPolicy());
  private volatile long lastQueryNanos = System.nanoTime();
  private Duration lastWork = QUIET;

  /**
   * Granules of a table, as some query knew them.
   *
   * @param basis says which table is meant; its rows are read under later snapshots
   */
  record Target(QuerySnapshot basis, Share share, SessionSettings settings) {}

  /** One transaction, and the target's leaf as it shows it. */
  record Reading(Leaf leaf, Lease lease) implements Loader.Client {
    /** Does nothing if a query is at it, which may be waiting for this very connection. */
    void load(List<FieldKey> fields, int granule, List<Integer> upcoming) {
      Lock loading = leaf.granule(granule).loading();
      if (loading.tryLock()) {
        try {
          new Loader(leaf, fields, this).load(granule, upcoming);
        } finally {
          loading.unlock();
        }
      }
    }

    @Override
    public <T> T withLease(Function<Lease, T> body) {
      return body.apply(lease);
    }

    @Override
    public boolean isWaitedFor() {
      return false;
    }

    @Override
    public void checkWanted() {
      if (Thread.currentThread().isInterrupted()) {
        throw shuttingDown();
      }
    }

    @Override
    public void loaded(int blocks, boolean fromPrimary) {
      LOG.trace("read {} blocks of {}", blocks, leaf.reader().table().sqlName());
    }
  }

  Background(SnapshotReaders readers) {
    this.readers = readers;
  }

  void queryStarted() {
    runningQueries.incrementAndGet();
  }

  void queryEnded() {
    lastQueryNanos = System.nanoTime();
    runningQueries.decrementAndGet();
  }

  /** Work that fails is given up: the next query that would gain by it asks again. */
  void schedule(Duration delay, Runnable work) {
    Runnable guarded =
        () -> {
          try {
            work.run();
          } catch (RuntimeException e) {
            LOG.debug("stopped reading for the cache", e);
          }
        };
    var _ = thread.schedule(guarded, delay.toMillis(), TimeUnit.MILLISECONDS);
  }

  /** Only from scheduled work. */
  <T> T read(Target target, Function<Reading, T> body) {
    giveWay();
    long start = System.nanoTime();
    Leaf known = target.share.leaf();
    try (Lease lease = readers.fill(target.basis, known.oid())) {
      var reader =
          new BlockReader(
              known.reader().table(),
              target.basis.names(),
              new ClientSettings(target.settings),
              memory);
      return body.apply(
          new Reading(new Leaf(reader, lease.versions(known.oid()), known.cached()), lease));
    } finally {
      lastWork = Duration.ofNanos(System.nanoTime() - start);
    }
  }

  private void giveWay() {
    long deadline =
        System.nanoTime() + Math.min(REST_PER_WORK * lastWork.toNanos(), LONGEST_REST.toNanos());
    try {
      while (System.nanoTime() - deadline < 0
          && (runningQueries.get() > 0 || System.nanoTime() - lastQueryNanos < QUIET.toNanos())) {
        Thread.sleep(QUIET.dividedBy(2));
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw shuttingDown();
    }
  }

  private static Unsupported shuttingDown() {
    return new Unsupported("the worker is shutting down");
  }

  @Override
  public void close() {
    thread.shutdownNow();
  }
}
