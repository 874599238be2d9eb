package px.motion;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** Stands for the network between two test peers: it records what passes, and can go silent. */
final class Wire implements AutoCloseable {
  private final ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
  private final StringBuffer seen = new StringBuffer();
  private volatile boolean silent;

  Wire(InetSocketAddress target) throws IOException {
    Thread.startVirtualThread(() -> {
      try (Socket near = server.accept();
          Socket far = new Socket(target.getAddress(), target.getPort())) {
        Thread back = Thread.startVirtualThread(() -> copy(far, near));
        copy(near, far);
        back.interrupt();
      } catch (IOException e) {
        // The test is over.
      }
    });
  }

  private void copy(Socket from, Socket to) {
    byte[] buffer = new byte[8192];
    try {
      for (int count; (count = from.getInputStream().read(buffer)) > 0; ) {
        seen.append(new String(buffer, 0, count, ISO_8859_1));
        if (!silent) {
          to.getOutputStream().write(buffer, 0, count);
        }
      }
    } catch (IOException e) {
      // One side has closed.
    }
  }

  InetSocketAddress address() {
    return (InetSocketAddress) server.getLocalSocketAddress();
  }

  String seen() {
    return seen.toString();
  }

  void goSilent() {
    silent = true;
  }

  @Override
  public void close() throws IOException {
    server.close();
  }
}
