package px.server.session;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFutureListener;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.concurrent.Future;
import java.net.InetSocketAddress;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import px.catalog.SqlError;
import px.catalog.SqlState;
import px.server.auth.Authentication;
import px.server.auth.HostRules;
import px.server.config.Address;
import px.server.wire.Disconnected;
import px.server.wire.Frame;
import px.server.wire.Messages;
import px.server.wire.Peer;
import px.server.wire.ProtocolViolation;
import px.server.wire.Reply;
import px.server.wire.Report;
import px.server.wire.Startup;

/** Takes one new connection through TLS and the login, to a session. Runs on a virtual thread. */
final class Arrival {
  private static final Logger LOG = LoggerFactory.getLogger(Arrival.class);
  private static final byte TLS_HANDSHAKE = 0x16;

  private final Peer client;
  private final DoorPolicy policy;
  private final FrontDoor.Services services;
  private final Sessions sessions;

  Arrival(Peer client, DoorPolicy policy, FrontDoor.Services services, Sessions sessions) {
    this.client = client;
    this.policy = policy;
    this.services = services;
    this.sessions = sessions;
  }

  /** Even with no room for a session, a cancel request is served. */
  void run(boolean hasRoom) {
    Future<?> timeout = client.closeAfter(policy.loginTimeout());
    try {
      Startup startup = negotiateEncryption();
      if (startup instanceof Startup.Cancel request) {
        sessions.cancel(request, client.channel().eventLoop());
        client.close();
      } else if (!hasRoom) {
        throw new SqlError(SqlState.TOO_MANY_CONNECTIONS, "sorry, too many clients already");
      } else if (startup instanceof Startup.Login login) {
        logIn(login);
      } else {
        throw new ProtocolViolation("encryption was requested twice");
      }
    } catch (Disconnected _) {
      client.close();
    } catch (ProtocolViolation e) {
      refuse(e.toError());
    } catch (SqlError e) {
      refuse(e);
    } catch (RuntimeException e) {
      LOG.error("a login failed inside px", e);
      refuse(new SqlError(SqlState.INTERNAL_ERROR, "internal error in px"));
    } finally {
      timeout.cancel(false);
    }
  }

  private Startup negotiateEncryption() {
    Optional<SslContext> tls = policy.tls();
    if (tls.isPresent() && client.peekByte() == TLS_HANDSHAKE) {
      SslHandler handler = tls.get().newHandler(client.channel().alloc());
      client.startDirectTls(handler);
      if (handler.applicationProtocol() == null) {
        throw new ProtocolViolation(
            "received direct SSL connection request without ALPN protocol negotiation extension");
      }
      return client.receiveStartup();
    }
    Startup startup = declineGss(client.receiveStartup());
    if (!(startup instanceof Startup.TlsRequest)) {
      return startup;
    }
    if (tls.isPresent()) {
      client.startTls(tls.get().newHandler(client.channel().alloc()), answer('S'));
      return client.receiveStartup();
    }
    client.send(answer('N'));
    return declineGss(client.receiveStartup());
  }

  private Startup declineGss(Startup startup) {
    if (startup instanceof Startup.GssRequest) {
      client.send(answer('N'));
      return client.receiveStartup();
    }
    return startup;
  }

  private static ByteBuf answer(char letter) {
    return Unpooled.buffer(1).writeByte(letter);
  }

  private void logIn(Startup.Login login) {
    var remote = (InetSocketAddress) client.channel().remoteAddress();
    if (remote == null) {
      throw new Disconnected();
    }
    HostRules.Method method =
        policy.hostRules().admit(login, remote.getAddress(), client.tlsSession().isPresent());
    var parameters = services.interceptors().startupParameters(login.parameters());
    Address server = services.primary().address();
    Peer backend = services.primary().connect(server, client.channel().eventLoop());
    ChannelFutureListener abandon = _ -> backend.close();
    var _ = client.channel().closeFuture().addListener(abandon);
    backend.send(new Startup.Login(login.version(), parameters).write());
    new Authentication(client, backend, login.user(), method, services.verifiers()).run();

    var state = new SessionState(login.user(), login.database());
    var greeting = new Messages();
    byte[] key = receiveGreeting(backend, state, greeting);
    var session = new Session(client, backend, state, services.interceptors(), login.replication());
    sessions.add(session, new Sessions.Backend(server, key));
    var _ = client.channel().closeFuture().addListener(_ -> sessions.remove(session));
    // From here the session decides when the backend closes.
    var _ = client.channel().closeFuture().removeListener(abandon);
    client.send(greeting);
    session.start();
  }

  /** Collects what the backend says up to its first ReadyForQuery, and returns its cancel key. */
  private byte[] receiveGreeting(Peer backend, SessionState state, Messages greeting) {
    byte[] key = new byte[0];
    Frame frame;
    do {
      frame = backend.receive();
      greeting.add(frame);
      switch (frame.type()) {
        case Reply.PARAMETER_STATUS -> state.parameterStatus(frame.fields());
        case Reply.BACKEND_KEY -> {
          state.setPid(frame.fields().int32());
          key = frame.body();
        }
        case Reply.ERROR -> {
          client.send(greeting);
          throw new Disconnected();
        }
        default -> {}
      }
    } while (frame.type() != Reply.READY);
    return key;
  }

  private void refuse(SqlError error) {
    LOG.info(
        "refused a connection from {}: {}",
        client.channel().remoteAddress(),
        error.getMessage().replaceAll("\\p{Cntrl}", "?"));
    client.send(Report.of("FATAL", error, UTF_8));
    client.close();
  }
}
