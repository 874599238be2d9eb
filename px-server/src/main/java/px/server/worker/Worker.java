package px.server.worker;

import com.google.common.util.concurrent.Uninterruptibles;
import java.net.InetSocketAddress;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import px.catalog.Unsupported;
import px.catalog.snapshot.ChangeReply;
import px.catalog.snapshot.ChangeRequest;
import px.executor.cache.CacheSummary;
import px.motion.Endpoint;
import px.motion.Link;
import px.motion.MotionException;
import px.server.config.WorkerConfig;
import px.server.node.Cluster;
import px.server.node.Message;
import px.server.node.MessageCodec;
import px.server.node.ServerState;
import px.server.node.Slice;
import px.server.rehearsal.Rehearsal;

/**
 * The worker process. It keeps itself registered with the coordinator, through restarts of that and
 * of its own server, and runs its share of the queries that it is sent.
 */
public final class Worker implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Worker.class);
  private static final Duration QUICK_RETRY = Duration.ofMillis(100);
  private static final int QUICK_RETRIES = 50;
  private static final Duration DRAIN_TIME = Duration.ofSeconds(5);
  private static final Duration DRAIN_POLL = Duration.ofMillis(20);

  private final WorkerConfig config;
  private final Endpoint endpoint;
  private final Engine engine;
  private final ServerProbe probe;
  private final Rehearsal rehearsal;
  private final CpuMeter cpu = new CpuMeter();
  private final Map<Long, QueryTask> tasks = new ConcurrentHashMap<>();
  private final Thread reporter =
      Thread.ofPlatform().name("px-status").unstarted(this::keepReporting);
  private volatile @Nullable Link coordinator;
  private volatile boolean closing;
  private @Nullable CacheSummary cacheSent;
  private String lastComplaint = "";

  private Worker(WorkerConfig config) {
    this.config = config;
    this.endpoint =
        Cluster.endpoint(config.nodeName().orElse("worker"), config.secretFile(), new Listener());
    this.engine = Engine.ofWorker(config, this::askChanges);
    this.probe = new ServerProbe(config.server());
    this.rehearsal = new Rehearsal(Rehearsal.Part.WORKER, config.server(), () -> !tasks.isEmpty());
  }

  /** Returns when it is listening; it registers in the background, however long that takes. */
  public static Worker start(WorkerConfig config) {
    var worker = new Worker(config);
    try {
      Cluster.listen(worker.endpoint, config.listenAddress(), config.port());
    } catch (RuntimeException e) {
      worker.close();
      throw e;
    }
    worker.reporter.start();
    return worker;
  }

  /** Takes no new work, gives what runs a few seconds to finish, and stops. */
  @Override
  public void close() {
    closing = true;
    Link link = coordinator;
    if (link != null) {
      send(link, new Message.Leaving());
    }
    long deadline = System.nanoTime() + DRAIN_TIME.toNanos();
    do {
      Uninterruptibles.sleepUninterruptibly(DRAIN_POLL);
    } while (!tasks.isEmpty() && System.nanoTime() < deadline);
    reporter.interrupt();
    rehearsal.close();
    endpoint.close();
    probe.close();
    engine.close();
  }

  private void keepReporting() {
    MessageCodec.warmUp();
    try {
      for (int misses = 0; !closing; ) {
        misses = report() ? 0 : misses + 1;
        Thread.sleep(misses > 0 && misses < QUICK_RETRIES ? QUICK_RETRY : Cluster.STATUS_PERIOD);
      }
    } catch (InterruptedException _) {
      LOG.debug("no longer reporting");
    }
  }

  /** Tells the coordinator its state, registering if need be, and whether that worked. */
  private boolean report() {
    try {
      Message.Status status = status();
      Link link = coordinator;
      if (link == null || !link.isOpen()) {
        return status.server() != null && register(status);
      }
      send(link, status);
      sendCache(link);
      return true;
    } catch (RuntimeException e) {
      complain("could not report to the coordinator: " + e);
      return false;
    }
  }

  private Message.Status status() {
    ServerState server = null;
    List<Integer> backends = List.of();
    try {
      ServerProbe.Sighting seen = probe.look();
      server = seen.state();
      backends = seen.backends();
    } catch (SQLException e) {
      complain("could not query %s: %s".formatted(config.server(), e.getMessage()));
    }
    List<Message.Progress> running =
        tasks.entrySet().stream()
            .map(task -> new Message.Progress(task.getKey(), task.getValue().report()))
            .toList();
    long heap = Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    return new Message.Status(server, cpu.sample(backends), heap, engine.connections(), running);
  }

  private boolean register(Message.Status status) {
    var own = new InetSocketAddress(config.listenAddress(), config.port());
    String host = own.getAddress().isAnyLocalAddress() ? "" : config.listenAddress();
    var limits = new Message.Limits(config.cacheBytes(), config.queryMemoryBytes());
    var offer =
        new Message.Register(config.nodeName().orElse(null), host, config.port(), limits, status);
    var address = new InetSocketAddress(config.coordinator().host(), config.coordinator().port());
    Link link = null;
    try {
      link = endpoint.dial(address).join();
      coordinator = link;
      var accepted = (Message.Registered) ask(link, offer);
      synchronized (this) {
        cacheSent = null;
      }
      sendCache(link);
      lastComplaint = "";
      // The primary's worker may never get a query, so it waits for one.
      if (status.server() != null && !status.server().primary()) {
        rehearsal.start();
      }
      LOG.info("worker {} is ready, on port {}", accepted.name(), config.port());
      return true;
    } catch (CompletionException e) {
      String reason = e.getCause() == null ? e.getMessage() : e.getCause().getMessage();
      complain("could not join the coordinator at %s: %s".formatted(config.coordinator(), reason));
      if (link != null) {
        link.close("it refused this worker");
      }
      return false;
    }
  }

  /** Logs a trouble once, however long it lasts. */
  private void complain(String trouble) {
    if (!closing && !trouble.equals(lastComplaint)) {
      LOG.warn("{}; trying again until it works", trouble);
    }
    lastComplaint = trouble;
  }

  @SuppressWarnings("ReferenceEquality") // The summary is a new object exactly when it changes.
  private synchronized void sendCache(Link link) {
    CacheSummary summary = engine.cache();
    if (summary != cacheSent) {
      cacheSent = summary;
      send(link, new Message.Cached(summary));
    }
  }

  private ChangeReply askChanges(ChangeRequest request) {
    Link link = coordinator;
    try {
      if (link != null) {
        return ((Message.Changes) ask(link, new Message.AskChanges(request))).reply();
      }
    } catch (CompletionException e) {
      LOG.debug("could not ask for changes", e);
    }
    throw new Unsupported("the worker has lost the coordinator");
  }

  private void run(Link link, Message.Start start) {
    var task = new QueryTask(engine, endpoint, link, start, Slice.of(start.plan().query()));
    tasks.put(start.run(), task);
    rehearsal.start();
    task.startOnWorker(
        () -> send(link, new Message.Ready(start.run())),
        failure -> {
          task.close();
          tasks.remove(start.run());
          if (start.prewarm()) {
            sendCache(link);
          }
          send(link, new Message.Finished(start.run(), task.report(), failure));
        });
  }

  private static void send(Link link, Message message) {
    link.send(MessageCodec.encode(message));
  }

  private static Message ask(Link link, Message request) {
    return MessageCodec.decode(link.request(MessageCodec.encode(request)).join());
  }

  private final class Listener implements Endpoint.Listener {
    @Override
    public void onMessage(Link link, byte[] bytes) {
      switch (MessageCodec.decode(bytes)) {
        case Message.Start start -> run(link, start);
        case Message.Discard discard -> engine.storage().discard(discard.snapshot());
        case Message.Stop stop -> {
          QueryTask task = tasks.get(stop.run());
          if (task != null) {
            task.stop();
          }
        }
        case Message other -> throw new IllegalArgumentException("unexpected " + other.getClass());
      }
    }

    @Override
    public CompletableFuture<byte[]> onRequest(Link link, byte[] bytes) {
      return CompletableFuture.supplyAsync(
          () -> MessageCodec.encode(answer(MessageCodec.decode(bytes))),
          Thread::startVirtualThread);
    }

    private Message answer(Message request) {
      return switch (request) {
        case Message.Retire retire -> {
          engine.retire(retire.database());
          yield retire;
        }
        case Message.TakeOver bid -> {
          QueryTask task = tasks.get(bid.run());
          yield new Message.GivenUp(task == null ? null : task.granules().giveUp(bid).orElse(null));
        }
        default -> throw new IllegalArgumentException("unexpected " + request.getClass());
      };
    }

    @Override
    public void onClose(Link link, MotionException reason) {
      tasks.values().stream().filter(task -> task.isFor(link)).forEach(QueryTask::stop);
    }
  }
}
