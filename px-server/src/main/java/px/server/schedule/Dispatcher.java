package px.server.schedule;

import static java.util.Objects.requireNonNull;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import px.catalog.Unsupported;
import px.catalog.connect.Rows;
import px.catalog.snapshot.Snapshots;
import px.motion.Endpoint;
import px.motion.Link;
import px.motion.MotionException;
import px.server.node.Message;
import px.server.node.MessageCodec;
import px.server.node.Node;
import px.server.node.NodeRegistry;
import px.server.node.ServerState;

/** Takes what the workers say to the registry, the change map, or the attempt that it concerns. */
final class Dispatcher implements Endpoint.Listener {
  private final NodeRegistry registry;
  private final Snapshots snapshots;
  private final Map<Long, Attempt> attempts = new ConcurrentHashMap<>();

  /** Workers outlive a coordinator, and must not take its successor's attempts for old ones. */
  private final AtomicLong lastAttempt = new AtomicLong(ThreadLocalRandom.current().nextLong());

  Dispatcher(NodeRegistry registry, Snapshots snapshots) {
    this.registry = registry;
    this.snapshots = snapshots;
  }

  long nextAttempt() {
    return lastAttempt.incrementAndGet();
  }

  void follow(Attempt attempt) {
    attempts.put(attempt.id(), attempt);
    var _ = attempt.allFinished().thenRun(() -> attempts.remove(attempt.id()));
  }

  void checkNodes() {
    attempts.values().forEach(Attempt::checkNodes);
  }

  @Override
  public void onMessage(Link link, byte[] bytes) {
    Node node = registry.at(link).orElse(null);
    if (node == null) {
      return;
    }
    switch (MessageCodec.decode(bytes)) {
      case Message.Ready ready -> with(ready.run(), attempt -> attempt.ready(node));
      case Message.Finished end -> with(end.run(), attempt -> attempt.finished(node, end));
      case Message.Status status -> {
        registry.update(node, status);
        for (Message.Progress progress : status.running()) {
          with(progress.run(), attempt -> attempt.progressed(node, progress.report()));
        }
      }
      case Message other -> registry.update(node, other);
    }
  }

  @Override
  public CompletableFuture<byte[]> onRequest(Link link, byte[] bytes) {
    return CompletableFuture.supplyAsync(
        () -> MessageCodec.encode(answer(link, MessageCodec.decode(bytes))),
        Thread::startVirtualThread);
  }

  @Override
  public void onClose(Link link, MotionException reason) {
    String why = String.valueOf(reason.getMessage());
    registry.at(link).ifPresent(node -> registry.disconnected(node, why));
    attempts.values().forEach(attempt -> attempt.lost(link, why));
  }

  private Message answer(Link link, Message request) {
    return switch (request) {
      case Message.AskChanges ask -> new Message.Changes(snapshots.changes(ask.request()));
      case Message.TakeOver bid ->
          attempt(bid.run()).takeOvers().find(registry.at(link).orElseThrow(), bid);
      case Message.Register offer -> new Message.Registered(register(link, offer).name());
      default -> throw new IllegalArgumentException("unexpected " + request.getClass());
    };
  }

  private Node register(Link link, Message.Register offer) {
    ServerState server = offer.status().server();
    if (server == null) {
      throw new IllegalArgumentException("its server does not answer");
    }
    if (server.systemId() != primarySystemId()) {
      throw new IllegalArgumentException(
          "the server at %s:%d belongs to another cluster; name a replica of the coordinator's primary"
              .formatted(server.host(), server.port()));
    }
    return registry.register(link, offer, server);
  }

  private long primarySystemId() {
    try (Connection connection = snapshots.servicePools().connect()) {
      return Rows.one(
          connection, "SELECT system_identifier FROM pg_control_system()", row -> row.getLong(1));
    } catch (SQLException e) {
      throw new Unsupported("the coordinator cannot reach the primary: " + e.getMessage());
    }
  }

  private Attempt attempt(long id) {
    return requireNonNull(attempts.get(id), "the query has ended");
  }

  private void with(long id, Consumer<Attempt> action) {
    Attempt attempt = attempts.get(id);
    if (attempt != null) {
      action.accept(attempt);
    }
  }
}
