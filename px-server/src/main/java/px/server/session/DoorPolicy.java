package px.server.session;

import io.netty.handler.ssl.ApplicationProtocolConfig;
import io.netty.handler.ssl.ApplicationProtocolConfig.Protocol;
import io.netty.handler.ssl.ApplicationProtocolConfig.SelectedListenerFailureBehavior;
import io.netty.handler.ssl.ApplicationProtocolConfig.SelectorFailureBehavior;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Optional;
import javax.net.ssl.SSLException;
import px.server.auth.HostRules;
import px.server.config.ConfigException;
import px.server.config.CoordinatorConfig;
import px.server.config.TlsFiles;

/** Who may come in, and how. It can be replaced while px runs. */
public record DoorPolicy(
    HostRules hostRules, Optional<SslContext> tls, int maxConnections, Duration loginTimeout) {

  public static DoorPolicy of(CoordinatorConfig config) {
    var address = new InetSocketAddress(config.listenAddress(), config.port());
    if (config.hostRules().isEmpty()
        && !address.isUnresolved()
        && !address.getAddress().isLoopbackAddress()) {
      throw new ConfigException(
          "listening on %s needs hba_file: the primary sees only px's address, so px must decide which hosts may connect"
              .formatted(config.listenAddress()));
    }
    return new DoorPolicy(
        config.hostRules().map(HostRules::read).orElse(HostRules.LOOPBACK),
        config.tls().map(DoorPolicy::tlsContext),
        config.maxConnections(),
        config.authenticationTimeout());
  }

  public static SslContext tlsContext(TlsFiles files) {
    try {
      return SslContextBuilder.forServer(files.certificate().toFile(), files.key().toFile())
          .applicationProtocolConfig(
              new ApplicationProtocolConfig(
                  Protocol.ALPN,
                  SelectorFailureBehavior.FATAL_ALERT,
                  SelectedListenerFailureBehavior.FATAL_ALERT,
                  "postgresql"))
          .build();
    } catch (SSLException | IllegalArgumentException e) {
      throw new ConfigException(
          "could not load the certificate \"%s\" with the key \"%s\": both must be PEM, and the key PKCS#8 without a passphrase"
              .formatted(files.certificate(), files.key()),
          e);
    }
  }
}
