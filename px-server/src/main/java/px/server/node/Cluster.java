package px.server.node;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import px.motion.Endpoint;
import px.server.config.ConfigException;
import px.server.config.SecretFile;

/** What every process of a cluster does alike. */
public final class Cluster {
  /** A process or a server that gives no sign of life for so long counts as gone. */
  public static final Duration SILENCE_LIMIT = Duration.ofSeconds(10);

  /** How often a worker tells the coordinator its state. */
  public static final Duration STATUS_PERIOD = Duration.ofMillis(500);

  private Cluster() {}

  /** An endpoint whose id starts with a label for logs, and differs after each restart. */
  public static Endpoint endpoint(String label, SecretFile secret, Endpoint.Listener listener) {
    String id = "%s/%08x".formatted(label, ThreadLocalRandom.current().nextInt());
    return new Endpoint(id, new Endpoint.Options(secret.read(), false, SILENCE_LIMIT), listener);
  }

  /** Accepts the other processes, and returns the port. */
  public static int listen(Endpoint endpoint, String host, int port) {
    try {
      return endpoint.listen(new InetSocketAddress(host, port)).getPort();
    } catch (IOException e) {
      throw new ConfigException(String.valueOf(e.getMessage()), e);
    }
  }
}
