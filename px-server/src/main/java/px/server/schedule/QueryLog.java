package px.server.schedule;

import static java.util.Comparator.comparingLong;

import com.google.common.base.Ascii;
import com.google.common.collect.EvictingQueue;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** The queries that run, and the last ones that ran. */
public final class QueryLog {
  /** Of each route, so that a stream of short statements cannot push the PX queries out. */
  private static final int REMEMBERED = 100;

  private static final int MAX_TEXT = 8192;

  private final AtomicLong lastId = new AtomicLong();
  private final Map<Long, QueryRun> running = new ConcurrentHashMap<>();
  private final Queue<QueryStatus> ended = EvictingQueue.create(REMEMBERED);
  private final Queue<QueryStatus> fallbacks = EvictingQueue.create(REMEMBERED);
  private volatile Consumer<QueryStatus> observer = _ -> {};

  /** Has each query reported as it ends. */
  public void observe(Consumer<QueryStatus> onEnd) {
    observer = onEnd;
  }

  /** The newest first. */
  public List<QueryStatus> all() {
    List<QueryStatus> all = new ArrayList<>();
    List<QueryRun> runs;
    synchronized (this) {
      all.addAll(ended);
      all.addAll(fallbacks);
      runs = List.copyOf(running.values());
    }
    runs.forEach(run -> all.add(run.status()));
    all.sort(comparingLong(QueryStatus::id).reversed());
    return all;
  }

  public int runningCount() {
    return running.size();
  }

  Collection<QueryRun> running() {
    return running.values();
  }

  long nextId() {
    return lastId.incrementAndGet();
  }

  void started(QueryRun run) {
    running.put(run.id(), run);
  }

  void ended(QueryStatus status) {
    synchronized (this) {
      running.remove(status.id());
      (status.work() == null ? fallbacks : ended).add(status);
    }
    observer.accept(status);
  }

  /** Records a statement that never started. */
  void turnedAway(QueryRequest request, QueryStatus.State state, String reason) {
    ended(new QueryStatus(nextId(), abridged(request), state, Instant.now(), reason, null));
  }

  static QueryRequest abridged(QueryRequest request) {
    return new QueryRequest(
        request.pid(),
        request.role(),
        request.database(),
        Ascii.truncate(request.text(), MAX_TEXT, "..."),
        request.settings(),
        request.cost());
  }
}
