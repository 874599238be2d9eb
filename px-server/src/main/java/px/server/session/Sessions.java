package px.server.session;

import io.netty.channel.EventLoop;
import java.security.MessageDigest;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import px.catalog.SqlError;
import px.server.config.Address;
import px.server.wire.Peer;
import px.server.wire.Startup;
import px.server.wire.Transport;

/**
 * The open sessions, by cancel key. A client gets its backend's own key, so the process id in it is
 * the one that {@code pg_backend_pid()} and notifications give.
 */
final class Sessions {
  /** Where a session's backend runs, and the body of its BackendKeyData. */
  @SuppressWarnings("ArrayRecordComponent")
  record Backend(Address server, byte[] key) {}

  private final Map<Session, Backend> open = new ConcurrentHashMap<>();
  private final Primary primary;

  Sessions(Primary primary) {
    this.primary = primary;
  }

  void add(Session session, Backend backend) {
    open.put(session, backend);
  }

  void remove(Session session) {
    open.remove(session);
  }

  int count() {
    return open.size();
  }

  void shutDown(boolean now) {
    open.keySet().forEach(session -> session.shutDown(now));
  }

  /**
   * Returns when the request has taken effect. A wrong key is ignored, as PostgreSQL ignores it.
   */
  void cancel(Startup.Cancel request, EventLoop loop) {
    open.forEach((session, backend) -> {
      if (MessageDigest.isEqual(backend.key(), request.key())) {
        session.cancel(() -> forward(request, backend.server(), loop)).join();
      }
    });
  }

  /** The primary closes the connection once it has signalled the backend. */
  private CompletableFuture<?> forward(Startup.Cancel request, Address server, EventLoop loop) {
    return CompletableFuture.runAsync(
        () -> {
          try {
            Peer peer = primary.connect(server, loop);
            var timeout = peer.closeAfter(Transport.CONNECT_TIMEOUT);
            peer.send(request.write());
            peer.channel().closeFuture().awaitUninterruptibly();
            timeout.cancel(false);
            peer.close();
          } catch (SqlError _) {
            // A cancel request has no reply, and the cause is in the log.
          }
        },
        Thread::startVirtualThread);
  }
}
