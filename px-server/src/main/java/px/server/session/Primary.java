package px.server.session;

import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoop;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import java.io.File;
import java.net.InetSocketAddress;
import java.util.function.Supplier;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import px.catalog.SqlError;
import px.catalog.SqlState;
import px.server.config.Address;
import px.server.config.ConfigException;
import px.server.config.ServerUrl;
import px.server.wire.Disconnected;
import px.server.wire.Peer;
import px.server.wire.ProtocolViolation;
import px.server.wire.Startup;
import px.server.wire.Transport;

/**
 * Opens clients' connections to the primary. They take the TLS options of px's own URL, but never
 * its password or its client certificate.
 */
public final class Primary {
  private static final Logger LOG = LoggerFactory.getLogger(Primary.class);

  private final Supplier<Address> address;
  private final @Nullable SslContext tls;
  private final boolean tlsRequired;

  /** {@code address} names the server that is writable now. It may block or throw SqlError. */
  public Primary(ServerUrl url, Supplier<Address> address) {
    this.address = address;
    this.tls = url.sslMode().equals("disable") ? null : tlsContext(url);
    this.tlsRequired = url.sslMode().equals("require") || url.sslMode().startsWith("verify");
  }

  private static SslContext tlsContext(ServerUrl url) {
    SslContextBuilder builder =
        SslContextBuilder.forClient()
            .endpointIdentificationAlgorithm(url.sslMode().equals("verify-full") ? "HTTPS" : null);
    String authority =
        url.options()
            .getOrDefault("sslrootcert", System.getProperty("user.home") + "/.postgresql/root.crt");
    try {
      if (!url.sslMode().startsWith("verify")) {
        builder.trustManager(InsecureTrustManagerFactory.INSTANCE);
      } else if (!authority.equals("system")) {
        builder.trustManager(new File(authority));
      }
      return builder.build();
    } catch (SSLException | IllegalArgumentException e) {
      throw new ConfigException(
          "could not load root certificate file \"%s\"".formatted(authority), e);
    }
  }

  Address address() {
    return address.get();
  }

  /** Connects on the client's event loop and settles TLS. It blocks. */
  Peer connect(Address server, EventLoop loop) {
    ChannelFuture connecting =
        Transport.client(loop)
            .handler(
                new ChannelInitializer<>() {
                  @Override
                  protected void initChannel(Channel channel) {
                    Peer.on(channel);
                  }
                })
            .connect(new InetSocketAddress(server.host(), server.port()))
            .awaitUninterruptibly();
    Peer peer = connecting.channel().pipeline().get(Peer.class);
    if (!connecting.isSuccess() || peer == null) {
      throw unreachable(server, String.valueOf(connecting.cause()));
    }
    var timeout = peer.closeAfter(Transport.CONNECT_TIMEOUT);
    try {
      negotiateTls(peer, server);
      return peer;
    } catch (ProtocolViolation | Disconnected e) {
      peer.close();
      throw unreachable(server, String.valueOf(e.getMessage()));
    } finally {
      timeout.cancel(false);
    }
  }

  private void negotiateTls(Peer peer, Address server) {
    if (tls == null) {
      return;
    }
    peer.send(new Startup.TlsRequest().write());
    byte answer = peer.receiveByte();
    if (answer == 'S') {
      peer.startTls(
          tls.newHandler(peer.channel().alloc(), server.host(), server.port()),
          Unpooled.EMPTY_BUFFER);
    } else if (answer != 'N') {
      throw new ProtocolViolation("the server refused the connection");
    } else if (tlsRequired) {
      throw new ProtocolViolation("the server does not support SSL, but sslmode requires it");
    }
  }

  /** The cause goes to the log only: the client has not logged in yet. */
  private static SqlError unreachable(Address server, String cause) {
    LOG.warn("could not connect a client to the primary at {}: {}", server, cause);
    return new SqlError(SqlState.CANNOT_CONNECT_NOW, "px could not connect to the primary")
        .withHint("px's log has the cause.");
  }
}
