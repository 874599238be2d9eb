package px.motion;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class LinkTest {
  @Test
  void bothEndsShareOneConnectionThatKeepsOrder() throws Exception {
    try (var a = new Peer("a", Peer.PLAIN);
        var b = new Peer("b", Peer.PLAIN)) {
      CompletableFuture<Link> waiting = b.link(a);
      Link link = a.link(b).get();
      assertThat(a.link(b).get()).isSameAs(link);
      assertThat(waiting.get().peer()).isEqualTo("a");
      for (int i = 0; i < 100; i++) {
        link.send(bytes("m" + i));
      }
      for (int i = 0; i < 100; i++) {
        assertThat(b.messages.take()).isEqualTo("m" + i);
      }
      assertThat(waiting.get().request(bytes("hello")).get()).isEqualTo(bytes("HELLO"));
      assertThatThrownBy(() -> link.request(bytes("refuse")).get())
          .hasRootCauseMessage("not today");
    }
  }

  @Test
  void aPeerWithAnotherSecretIsRefused() throws Exception {
    var other = new Endpoint.Options("another secret", false, Duration.ofSeconds(30));
    try (var a = new Peer("a", other);
        var b = new Peer("b", Peer.PLAIN)) {
      assertThatThrownBy(() -> a.endpoint.dial(b.address).get())
          .hasMessageContaining("do not have the same cluster secret");
    }
  }

  @Test
  void aMessageOrALongFrameBeforeTheProofClosesTheConnection() throws Exception {
    try (var b = new Peer("b", Peer.PLAIN)) {
      for (int length : new int[] {0, 1 << 20, -1}) {
        try (var socket = new Socket(b.address.getAddress(), b.address.getPort())) {
          ByteBuffer header = ByteBuffer.allocate(Frame.HEADER_BYTES).putInt(length);
          socket.getOutputStream().write(header.put((byte) Frame.Kind.MESSAGE.ordinal()).array());
          assertThat(socket.getInputStream().readAllBytes()).hasSizeLessThan(100);
        }
      }
      assertThat(b.messages).isEmpty();
    }
  }

  @Test
  void theSecretIsNeverSentAndTlsHidesTheRest() throws Exception {
    for (Endpoint.Options options : new Endpoint.Options[] {Peer.PLAIN, Peer.TLS}) {
      try (var a = new Peer("a", options);
          var b = new Peer("b", options);
          var wire = new Wire(b.address)) {
        Link link = a.endpoint.dial(wire.address()).get();
        assertThat(link.request(bytes("confidential")).get()).isEqualTo(bytes("CONFIDENTIAL"));
        assertThat(link.isEncrypted()).isEqualTo(options.tlsOnLoopback());
        assertThat(wire.seen()).doesNotContain(Peer.SECRET);
        assertThat(wire.seen().contains("confidential")).isEqualTo(!options.tlsOnLoopback());
      }
    }
  }

  @Test
  void tlsIsRequiredOffLoopbackAndWhereAskedFor() throws Exception {
    try (var a = new Peer("a", Peer.PLAIN);
        var b = new Peer("b", Peer.TLS)) {
      assertThat(a.endpoint.needsTls(new InetSocketAddress("192.0.2.1", 1))).isTrue();
      assertThatThrownBy(() -> a.endpoint.dial(b.address).get())
          .hasMessageContaining("must use TLS");
    }
  }

  @Test
  void aSilentPeerIsDroppedAndItsRequestsFail() throws Exception {
    var impatient = new Endpoint.Options(Peer.SECRET, false, Duration.ofSeconds(3));
    try (var a = new Peer("a", impatient);
        var b = new Peer("b", impatient);
        var wire = new Wire(b.address)) {
      Link link = a.endpoint.dial(wire.address()).get();
      CompletableFuture<byte[]> reply = link.request(bytes("ignore"));
      wire.goSilent();
      assertThat(a.losses.take().peer()).isEqualTo("b");
      assertThatThrownBy(reply::get).hasCauseInstanceOf(MotionException.class);
      assertThat(link.request(bytes("late"))).isCompletedExceptionally();
    }
  }

  private static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }
}
