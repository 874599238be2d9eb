package px.server.worker;

import static java.util.Comparator.comparingInt;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import px.catalog.Unsupported;
import px.catalog.snapshot.SnapshotReader;
import px.executor.exchange.Motions;
import px.executor.operator.Operators;
import px.executor.operator.Overflow;
import px.executor.replica.ReplicaQuery;
import px.executor.run.Execution;
import px.executor.run.Memory;
import px.executor.run.Producer;
import px.executor.scan.QueryStorage;
import px.motion.Endpoint;
import px.motion.Exchange;
import px.motion.Inbox;
import px.motion.Link;
import px.motion.Outbox;
import px.plan.Plan;
import px.plan.ProcessReport;
import px.plan.ProcessReport.Counter;
import px.plan.Site;
import px.server.node.Failure;
import px.server.node.Message;
import px.server.node.MessageCodec;
import px.server.node.NodeReport;
import px.server.node.Slice;

/**
 * One process's share of one attempt at a query, on a worker or on the coordinator: a thread for
 * each of its slices. The first failure stops them all.
 */
public final class QueryTask implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(QueryTask.class);
  private static final ExecutorService THREADS =
      Executors.newCachedThreadPool(Thread.ofPlatform().name("px-slice-", 1).daemon().factory());

  /** The root slice sends to the session on this channel; motions are numbered from 1. */
  private static final int RESULT_CHANNEL = 0;

  private final Engine engine;
  private final Endpoint endpoint;
  private final Link coordinator;
  private final Message.Start start;
  private final Site site;
  private final int position;
  private final List<Slice> slices;
  private final Exchange exchange;
  private final HomeGranules granules;
  private final long startNanos = System.nanoTime();
  private final Map<Integer, NodeReport.Task> times = new ConcurrentHashMap<>();
  private final CompletableFuture<RuntimeException> failure = new CompletableFuture<>();
  private final RuntimeException stopped = new Unsupported("the query was stopped");
  private volatile @Nullable Execution execution;
  private long memoryLimit = Long.MAX_VALUE;

  /** Joins the attempt's exchange at once, so that rows from faster processes are kept. */
  public QueryTask(
      Engine engine, Endpoint endpoint, Link coordinator, Message.Start start, List<Slice> all) {
    this.engine = engine;
    this.endpoint = endpoint;
    this.coordinator = coordinator;
    this.start = start;
    this.site = coordinator.isLocal() ? Site.COORDINATOR : Site.WORKERS;
    this.position =
        start.peers().stream().map(Message.Peer::process).toList().indexOf(endpoint.id());
    this.slices = all.stream().filter(slice -> slice.site() == site).toList();
    this.granules = new HomeGranules(start, position, this::ask);
    this.exchange = endpoint.open(start.run());
    onFailure(exchange::fail);
  }

  /** On the coordinator: the encoded rows of the root slice. Call it once. */
  public Inbox results() {
    return exchange.inbox(RESULT_CHANNEL, List.of(coordinator));
  }

  /**
   * Starts the coordinator's share.
   *
   * @param queryMemoryBytes the workers' limit, which holds here too
   * @param onEnd told when its threads have ended, and of its failure if it was not just stopped
   */
  public void start(List<Link> workers, long queryMemoryBytes, Consumer<@Nullable Failure> onEnd) {
    memoryLimit = queryMemoryBytes;
    THREADS.execute(() -> run(() -> workers, () -> {}, onEnd));
  }

  void startOnWorker(Runnable onReady, Consumer<@Nullable Failure> onEnd) {
    THREADS.execute(() -> run(this::linkWorkers, onReady, onEnd));
  }

  /** Makes its threads end, and its statements on PostgreSQL, without waiting for them. */
  public void stop() {
    failure.complete(stopped);
  }

  /** What an exception from {@link #results} means. */
  public Failure explain(RuntimeException cause) {
    return Failure.of(cause, endpoint.id());
  }

  public NodeReport report() {
    String node = position < 0 ? "" : start.plan().nodes().get(position);
    Execution running = execution;
    long now = elapsed();
    return new NodeReport(
        running == null ? new ProcessReport(node, List.of()) : running.profile().report(node),
        times.values().stream()
            .map(t -> t.ended() ? t : new NodeReport.Task(t.slice(), t.startNanos(), now, false))
            .sorted(comparingInt(NodeReport.Task::slice))
            .toList());
  }

  /** Frees the rows that were sent here and not read. */
  @Override
  public void close() {
    exchange.close();
  }

  HomeGranules granules() {
    return granules;
  }

  boolean isFor(Link link) {
    return coordinator.equals(link);
  }

  private void run(
      Supplier<List<Link>> workers, Runnable onReady, Consumer<@Nullable Failure> onEnd) {
    guard(() -> {
      var motions = new Motions(start.plan(), site, exchange, coordinator, workers.get());
      Duration replayWait = Duration.ofMillis(start.maxReplayWaitMillis());
      try (Memory memory = engine.newAccount(memoryLimit);
          SnapshotReader reader = engine.readers().open(start.snapshot(), replayWait);
          QueryStorage storage =
              engine.storage().open(reader, start.useCache(), start.plan().settings(), memory)) {
        var services = new Execution.Services(storage, granules, storage.replica(), motions);
        var running = new Execution(start.plan(), services, memory);
        execution = running;
        running.onFailure(failure::complete);
        onFailure(cause -> interrupt(running, storage, reader, cause));
        storage.prepare(running, Slice.operators(slices));
        onReady.run();
        runSlices(running, storage, motions);
        countReplayWait(running, reader);
        if (standsBy()) {
          // The other node may be on this host, so filling the cache waits for the query's end.
          var _ = failure.join();
        }
      }
    });
    RuntimeException cause = failure.getNow(stopped);
    if (Failure.isUnexpected(cause)) {
      LOG.error("a query failed", cause);
    }
    onEnd.accept(cause.equals(stopped) ? null : explain(cause));
  }

  private boolean standsBy() {
    return Slice.operators(slices).stream()
        .anyMatch(
            node -> node instanceof Plan.ReplicaSql sql && ReplicaQuery.standsBy(sql, granules));
  }

  /** The wait is the node's, not an operator's, so it shows at the top of its first slice. */
  private void countReplayWait(Execution running, SnapshotReader reader) {
    long nanos = reader.replayWait().toNanos();
    if (nanos > 0) {
      running.profile().count(slices.getFirst().top(), Counter.REPLAY_WAIT_NANOS, nanos);
    }
  }

  private static void interrupt(
      Execution running, QueryStorage storage, SnapshotReader reader, RuntimeException cause) {
    running.fail(cause);
    storage.close();
    reader.close();
  }

  private void runSlices(Execution running, QueryStorage storage, Motions motions) {
    if (start.prewarm()) {
      storage.prewarm(running);
    }
    try (var operators = new Operators(running)) {
      List<CompletableFuture<Void>> others = new ArrayList<>();
      for (Slice slice : slices) {
        Producer rows =
            start.prewarm()
                ? _ -> {}
                : sinks ->
                    operators.run(slice.top(), motions.awaitKeyFilters(slice.number()), sinks);
        Runnable task = () -> guard(() -> runSlice(slice, rows, running, motions));
        if (others.size() < slices.size() - 1) {
          others.add(CompletableFuture.runAsync(task, THREADS));
        } else {
          task.run();
        }
      }
      others.forEach(CompletableFuture::join);
    }
  }

  private void runSlice(Slice slice, Producer rows, Execution running, Motions motions) {
    long began = elapsed();
    times.put(slice.number(), new NodeReport.Task(slice.number(), began, began, false));
    try {
      Plan.Motion motion = slice.motion();
      if (motion != null) {
        motions.send(motion, rows, running);
      } else {
        Outbox session = exchange.outbox(RESULT_CHANNEL, coordinator);
        Motions.sendAll(
            Overflow.guarded(rows, running), slice.top().outputs(), List.of(session), running);
        session.end();
      }
    } finally {
      times.put(slice.number(), new NodeReport.Task(slice.number(), began, elapsed(), true));
    }
  }

  /** The links to the query's workers, if rows go between them. */
  private List<Link> linkWorkers() {
    if (!Motions.linksWorkers(start.plan())) {
      return List.of();
    }
    List<CompletableFuture<Link>> links =
        start.peers().stream()
            .map(peer ->
                endpoint.link(peer.process(), new InetSocketAddress(peer.host(), peer.port())))
            .toList();
    return links.stream().map(this::await).toList();
  }

  private Message ask(Message request) {
    return MessageCodec.decode(await(coordinator.request(MessageCodec.encode(request))));
  }

  /** Waits for another process, unless the query fails first. */
  private <T> T await(CompletableFuture<T> answer) {
    CompletableFuture.anyOf(answer, failure).handle((_, _) -> true).join();
    if (answer.isCompletedExceptionally()) {
      failure.complete((RuntimeException) answer.exceptionNow());
    }
    if (failure.isDone()) {
      throw failure.join();
    }
    return answer.join();
  }

  private void guard(Runnable work) {
    try {
      work.run();
    } catch (RuntimeException e) {
      failure.complete(e);
    } catch (OutOfMemoryError _) {
      failure.complete(new Unsupported(endpoint.id() + " ran out of memory"));
    } catch (Error e) {
      failure.complete(new IllegalStateException(e));
    }
  }

  private void onFailure(Consumer<RuntimeException> action) {
    var _ = failure.thenAccept(action);
  }

  private long elapsed() {
    return System.nanoTime() - startNanos;
  }
}
