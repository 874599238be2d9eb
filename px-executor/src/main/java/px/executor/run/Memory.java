package px.executor.run;

import java.nio.file.Path;
import px.catalog.SqlError;
import px.catalog.SqlState;

/**
 * One query's account in a process. Operators that can spill do so past its limit. What cannot be
 * spilled may go on to a multiple of the limit, while the pool lasts, and then fails the query.
 */
public final class Memory implements AutoCloseable {
  private static final int UNSPILLABLE_MULTIPLE = 4;
  private static final int NOT_WORTH_SPILLING_DIVISOR = 32;

  private final MemoryPool pool;
  private final long limit;
  private final Path spillFolder;
  private long used;
  private long peak;
  private boolean closed;

  public Memory(MemoryPool pool, long limit, Path spillFolder) {
    this.pool = pool;
    this.limit = limit;
    this.spillFolder = spillFolder;
  }

  public Path spillFolder() {
    return spillFolder;
  }

  public long limit() {
    return limit;
  }

  public synchronized long peak() {
    return peak;
  }

  public Reservation reserve() {
    return new Reservation();
  }

  /** Takes so much more until the query ends, or fails it. */
  public void holdToTheEnd(long bytes) {
    reserve().resize(bytes);
  }

  /** Gives back whatever its operators still hold. */
  @Override
  public synchronized void close() {
    pool.add(-used);
    used = 0;
    closed = true;
  }

  private synchronized boolean change(long bytes, long queryLimit, long poolLimit) {
    if (bytes > 0 && (used + bytes > queryLimit || pool.used() + bytes > poolLimit)) {
      return false;
    }
    if (!closed) {
      used += bytes;
      peak = Math.max(peak, used);
      pool.add(bytes);
    }
    return true;
  }

  /** What one structure holds. One thread uses it at a time. */
  public final class Reservation implements AutoCloseable {
    private long held;
    private long mostHeld;

    private Reservation() {}

    /** Holds so much from now on, or returns false: it is time to spill. */
    public boolean tryResize(long bytes) {
      return tryResizeWithin(bytes, limit);
    }

    /**
     * The same, for one of so many parts of spilled rows that are worked on at once. Together they
     * get half the limit whatever other operators hold, or they could be left with next to nothing.
     */
    public boolean tryResizeForPart(long bytes, int parts) {
      return tryResizeWithin(
          bytes, bytes <= limit / 2 / parts ? UNSPILLABLE_MULTIPLE * limit : limit);
    }

    private boolean tryResizeWithin(long bytes, long queryLimit) {
      if (bytes <= limit / NOT_WORTH_SPILLING_DIVISOR) {
        resize(bytes);
        return true;
      }
      // A quarter of the pool stays free for what cannot be spilled.
      return resizeWithin(bytes, queryLimit, pool.capacity() - pool.capacity() / 4);
    }

    /** Holds so much from now on, or fails the query. */
    public void resize(long bytes) {
      if (!resizeWithin(bytes, UNSPILLABLE_MULTIPLE * limit, pool.capacity())) {
        throw new SqlError(SqlState.OUT_OF_MEMORY, "out of memory")
            .withDetail(
                "A step of the PX query needed %d kB that could not be spilled."
                    .formatted(bytes / 1024))
            .withHint("Raise polar_px_query_memory, or run the query with /*+ NoPX() */.");
      }
    }

    private boolean resizeWithin(long bytes, long queryLimit, long poolLimit) {
      if (bytes != held && !change(bytes - held, queryLimit, poolLimit)) {
        return false;
      }
      held = bytes;
      mostHeld = Math.max(mostHeld, bytes);
      return true;
    }

    public long peak() {
      return mostHeld;
    }

    @Override
    public void close() {
      resize(0);
    }
  }
}
