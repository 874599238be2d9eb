package px.motion;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;

/** A listening endpoint that keeps its messages and answers requests in upper case. */
final class Peer implements Endpoint.Listener, AutoCloseable {
  static final String SECRET = "the secret of this test's cluster";
  static final Endpoint.Options PLAIN = new Endpoint.Options(SECRET, false, Duration.ofSeconds(30));
  static final Endpoint.Options TLS = new Endpoint.Options(SECRET, true, Duration.ofSeconds(30));

  final BlockingQueue<String> messages = new LinkedBlockingQueue<>();
  final BlockingQueue<MotionException> losses = new LinkedBlockingQueue<>();
  final Endpoint endpoint;
  final InetSocketAddress address;

  Peer(String id, Endpoint.Options options) throws IOException {
    endpoint = new Endpoint(id, options, this);
    address = endpoint.listen(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
  }

  CompletableFuture<Link> link(Peer other) {
    return endpoint.link(other.endpoint.id(), other.address);
  }

  @Override
  public void onMessage(Link link, byte[] message) {
    messages.add(new String(message, UTF_8));
  }

  @Override
  public CompletableFuture<byte[]> onRequest(Link link, byte[] request) {
    return switch (new String(request, UTF_8)) {
      case "refuse" -> CompletableFuture.failedFuture(new IllegalStateException("not today"));
      case "ignore" -> new CompletableFuture<>();
      case String text -> CompletableFuture.completedFuture(text.toUpperCase().getBytes(UTF_8));
    };
  }

  @Override
  public void onClose(Link link, MotionException reason) {
    losses.add(reason);
  }

  @Override
  public void close() {
    endpoint.close();
  }
}
