package px.executor.run;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import px.catalog.SqlError;
import px.catalog.SqlState;
import px.plan.SessionSettings;
import px.plan.SlicedPlan;

/** One query in one process: what all its slices there share. */
public final class Execution {
  private static final ExecutorService THREADS =
      Executors.newCachedThreadPool(Thread.ofPlatform().name("px-segment-", 1).daemon().factory());

  private final SlicedPlan plan;
  private final Services services;
  private final Memory memory;
  private final Profile profile;
  private final CompletableFuture<RuntimeException> failure = new CompletableFuture<>();

  /** What the process provides to the query. */
  public record Services(Tables tables, Granules granules, Replica replica, Exchanges exchanges) {}

  public Execution(SlicedPlan plan, Services services, Memory memory) {
    this.plan = plan;
    this.services = services;
    this.memory = memory;
    this.profile = new Profile(plan.query(), plan.dop());
  }

  public SlicedPlan plan() {
    return plan;
  }

  public SessionSettings settings() {
    return plan.settings();
  }

  public Services services() {
    return services;
  }

  public Memory memory() {
    return memory;
  }

  public Profile profile() {
    return profile;
  }

  /** How many segments a slice has here; they are numbered from 0. */
  public int segments() {
    return plan.dop();
  }

  /** How many of them are worth running for work that only computes. */
  public int computeSegments() {
    return Math.min(segments(), services.granules().cores());
  }

  /**
   * Runs the body for segments 0 to {@code count - 1}, the first on this thread, and returns when
   * all have ended. If one fails, the query does.
   */
  public void parallel(int count, IntConsumer body) {
    List<CompletableFuture<Void>> others =
        IntStream.range(1, Math.min(count, segments()))
            .mapToObj(
                segment -> CompletableFuture.runAsync(() -> runSegment(segment, body), THREADS))
            .toList();
    runSegment(0, body);
    others.forEach(CompletableFuture::join);
    checkFailure();
  }

  /**
   * Runs each of so many pieces of work once, on the segment that is free next, until one says
   * stop. Tells whether none did.
   */
  public boolean share(int pieces, Piece work) {
    var next = new AtomicInteger();
    var stopped = new AtomicBoolean();
    parallel(
        Math.min(pieces, computeSegments()),
        segment -> {
          for (int piece = next.getAndIncrement(); piece < pieces; piece = next.getAndIncrement()) {
            checkFailure();
            if (!work.run(segment, piece)) {
              stopped.set(true);
              next.set(pieces);
            }
          }
        });
    return !stopped.get();
  }

  /** One of several independent pieces of work. */
  @FunctionalInterface
  public interface Piece {
    /** Tells whether the remaining pieces are still wanted. */
    boolean run(int segment, int piece);
  }

  /** The same sink, for rows that come from no source that looks out for a failure. */
  public Sink checking(Sink sink) {
    return batch -> {
      checkFailure();
      return sink.accept(batch);
    };
  }

  private void runSegment(int segment, IntConsumer body) {
    try {
      body.accept(segment);
    } catch (RuntimeException e) {
      fail(e);
    } catch (OutOfMemoryError e) {
      fail(new SqlError(SqlState.OUT_OF_MEMORY, "out of memory"));
    } catch (Error e) {
      fail(new IllegalStateException(e));
    }
  }

  /** Stops every operator at its next batch. The first cause is the query's. */
  public void fail(RuntimeException cause) {
    failure.complete(cause);
  }

  /** Has the action wake whatever waits outside the engine, at the first failure. */
  public void onFailure(Consumer<RuntimeException> action) {
    var _ = failure.thenAccept(action);
  }

  /**
   * Throws the query's failure, if it has one. Sources call it for each batch, and while they wait.
   */
  public void checkFailure() {
    if (failure.isDone()) {
      throw failure.join();
    }
  }
}
