package px.executor.run;

import java.util.concurrent.atomic.AtomicLong;

/** The memory that all queries of a process may hold together. */
public final class MemoryPool {
  private final long capacity;
  private final AtomicLong used = new AtomicLong();

  public MemoryPool(long capacity) {
    this.capacity = capacity;
  }

  public long used() {
    return used.get();
  }

  long capacity() {
    return capacity;
  }

  void add(long bytes) {
    used.addAndGet(bytes);
  }
}
