package px.server.cluster;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import px.server.config.Address;
import px.server.config.ConfigException;

/** The twenty loopback ports of a local cluster. Nodes count from 1, the primary. */
public record Ports(int coordinator) {
  public static final String HOST = "127.0.0.1";
  public static final int MAX_NODES = 8;
  private static final int COUNT = 20;

  public Ports {
    if (coordinator < 1 || coordinator > 65536 - COUNT) {
      throw new ConfigException("the port must be from 1 to " + (65536 - COUNT));
    }
  }

  /** A range in which nothing listens now, below the ports that the kernel hands out itself. */
  public static Ports free() {
    return IntStream.generate(() -> ThreadLocalRandom.current().nextInt(500, 1500) * COUNT)
        .limit(1000)
        .filter(first -> IntStream.range(first, first + COUNT).allMatch(Ports::isFree))
        .mapToObj(Ports::new)
        .findFirst()
        .orElseThrow(() -> new ConfigException("could not find " + COUNT + " free ports"));
  }

  public static boolean isFree(int port) {
    try (var socket = new ServerSocket()) {
      socket.bind(new InetSocketAddress(InetAddress.ofLiteral(HOST), port));
      return true;
    } catch (IOException _) {
      return false;
    }
  }

  static void requireFree(int port, String wantedBy) {
    if (!isFree(port)) {
      throw new ConfigException(
          "port %d, which %s needs, is in use; stop what uses it, or choose another --port"
              .formatted(port, wantedBy));
    }
  }

  public Address server(int node) {
    return new Address(HOST, coordinator + node);
  }

  public int worker(int node) {
    return coordinator + 9 + node;
  }

  public int motion() {
    return coordinator + 18;
  }

  public int http() {
    return coordinator + 19;
  }
}
