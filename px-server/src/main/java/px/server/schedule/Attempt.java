package px.server.schedule;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import px.catalog.snapshot.QuerySnapshot;
import px.motion.Inbox;
import px.motion.Link;
import px.plan.SlicedPlan;
import px.server.node.Failure;
import px.server.node.Message;
import px.server.node.MessageCodec;
import px.server.node.Node;
import px.server.node.NodeReport;
import px.server.worker.QueryTask;

/** One try at a query on some nodes. Its first failure, wherever that happens, stops all of it. */
final class Attempt {
  /** Workers stop within milliseconds; one that does not is frozen, and is not waited for. */
  private static final Duration STOP_PATIENCE = Duration.ofSeconds(1);

  /** Carries a failure to the thread that reads the result. */
  static final class Failed extends RuntimeException {
    private static final long serialVersionUID = 1L;

    final transient Failure failure;

    Failed(Failure failure) {
      super(null, null, false, false);
      this.failure = failure;
    }
  }

  private final Message.Start start;
  private final List<Node> nodes;
  private final QueryTask local;
  private final Inbox results;
  private final Consumer<Node> release;
  private final Consumer<Failure> onFailure;
  private final Set<Node> unready = ConcurrentHashMap.newKeySet();
  private final Set<Node> unfinished = ConcurrentHashMap.newKeySet();
  private final Map<Node, NodeReport> reports = new ConcurrentHashMap<>();
  private final TakeOvers takeOvers;
  private final CompletableFuture<Boolean> allReady = new CompletableFuture<>();
  private final CompletableFuture<Boolean> allFinished = new CompletableFuture<>();
  private final CountDownLatch processesLeft;
  private @Nullable Failure failure;
  private boolean stopped;

  Attempt(
      Message.Start start,
      List<Node> nodes,
      QueryTask local,
      Consumer<Node> release,
      Consumer<Failure> onFailure) {
    this.start = start;
    this.nodes = nodes;
    this.local = local;
    this.results = local.results();
    this.release = release;
    this.onFailure = onFailure;
    this.processesLeft = new CountDownLatch(nodes.size() + 1);
    this.takeOvers = new TakeOvers(nodes, start.plan().dop(), unfinished::contains, this::fail);
    unready.addAll(nodes);
    unfinished.addAll(nodes);
  }

  long id() {
    return start.run();
  }

  SlicedPlan plan() {
    return start.plan();
  }

  List<Node> nodes() {
    return nodes;
  }

  /** Completes once every process has ended its share, or is gone. */
  CompletableFuture<Boolean> allFinished() {
    return allFinished;
  }

  void launch(byte[] encodedStart) {
    for (Node node : nodes) {
      node.link().send(encodedStart);
    }
    local.start(
        nodes.stream().map(Node::link).toList(),
        nodes.stream()
            .mapToLong(node -> node.limits().queryMemoryBytes())
            .min()
            .orElse(Long.MAX_VALUE),
        cause -> {
          if (cause != null) {
            fail(cause);
          }
          processEnded();
        });
    for (Node node : nodes) {
      if (!node.link().isOpen()) {
        lost(node.link(), "its worker has gone");
      }
    }
  }

  /** Waits for the next encoded batch of the result; null at its end. */
  byte @Nullable [] receive() {
    try {
      return results.receive();
    } catch (RuntimeException e) {
      fail(local.explain(e));
      throw new Failed(firstFailure(local.explain(e)));
    }
  }

  /** Waits until no worker could still have to fall back. */
  void awaitReady() {
    if (!allReady.join()) {
      throw new Failed(firstFailure(new Failure.Declined("the query was stopped")));
    }
  }

  /** Ends whatever still runs. Failures from here on do not count. */
  void stop() {
    synchronized (this) {
      if (stopped) {
        return;
      }
      stopped = true;
    }
    if (!unfinished.isEmpty()) {
      byte[] stop = MessageCodec.encode(new Message.Stop(id()));
      unfinished.forEach(node -> node.link().send(stop));
    }
    local.stop();
    allReady.complete(false);
    nodes.forEach(this::releaseIfOver);
  }

  /**
   * Stops, and waits a little for the workers to say so, so that the next query finds them free.
   */
  void close() {
    stop();
    var _ = Uninterruptibles.awaitUninterruptibly(processesLeft, STOP_PATIENCE);
    local.close();
  }

  void fail(Failure cause) {
    synchronized (this) {
      if (stopped || failure != null) {
        return;
      }
      failure = cause;
    }
    stop();
    onFailure.accept(cause);
  }

  void ready(Node node) {
    unready.remove(node);
    if (unready.isEmpty()) {
      allReady.complete(true);
    }
  }

  TakeOvers takeOvers() {
    return takeOvers;
  }

  /** Has the workers drop whatever they may have cached for it. */
  void discard(QuerySnapshot snapshot) {
    byte[] discard = MessageCodec.encode(new Message.Discard(snapshot));
    nodes.forEach(node -> node.link().send(discard));
  }

  void progressed(Node node, NodeReport report) {
    if (unfinished.contains(node)) {
      reports.put(node, report);
    }
  }

  void finished(Node node, Message.Finished message) {
    progressed(node, message.report());
    if (message.failure() != null) {
      fail(message.failure());
    }
    done(node);
  }

  void lost(Link link, String reason) {
    for (Node node : unfinished) {
      if (node.link().equals(link)) {
        fail(new Failure.NodeLost(link.peer(), reason));
        done(node);
      }
    }
  }

  /** Gives up on a node whose server is down, or that froze before it could say it was ready. */
  void checkNodes() {
    for (Node node : unfinished) {
      if (node.status().server() == null) {
        fail(new Failure.NodeLost(node.link().peer(), "its server does not answer"));
      } else if (unready.contains(node) && node.overdueMillis() > start.maxReplayWaitMillis()) {
        fail(new Failure.NodeLost(node.link().peer(), "it does not answer"));
      }
    }
  }

  List<NodeReport> reports() {
    List<NodeReport> all = new ArrayList<>(List.of(local.report()));
    for (Node node : nodes) {
      NodeReport report = reports.get(node);
      if (report != null) {
        all.add(report);
      }
    }
    return all;
  }

  private synchronized Failure firstFailure(Failure otherwise) {
    return failure == null ? otherwise : failure;
  }

  private void done(Node node) {
    if (unfinished.remove(node)) {
      releaseIfOver(node);
      processEnded();
    }
  }

  /**
   * A node that is done early stays claimed, or the coordinator's own slices would go uncounted.
   */
  private void releaseIfOver(Node node) {
    if (isStopped() && !unfinished.contains(node)) {
      release.accept(node);
    }
  }

  private synchronized boolean isStopped() {
    return stopped;
  }

  private void processEnded() {
    processesLeft.countDown();
    if (processesLeft.getCount() == 0) {
      allFinished.complete(true);
    }
  }
}
