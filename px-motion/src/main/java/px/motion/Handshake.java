package px.motion;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * Each side proves that it knows the cluster's secret, without sending it.
 *
 * <pre>
 * dialer                          listener
 *   HELLO(version, nonce, id)  ->
 *                              <-  HELLO(version, nonce, id)
 *   PROOF                      ->  checked first, so that a stranger gets nothing to guess from
 *                              <-  PROOF
 * </pre>
 *
 * A proof is an HMAC of its sender's role, both greetings and the TLS session.
 */
final class Handshake extends SimpleChannelInboundHandler<Frame> {
  private static final int VERSION = 1;
  private static final int NONCE_BYTES = 32;
  private static final SecureRandom RANDOM = new SecureRandom();

  private final Endpoint endpoint;
  private final boolean dialer;
  private final CompletableFuture<Link> result;
  private final byte[] greeting;
  private byte @Nullable [] peerGreeting;

  Handshake(Endpoint endpoint, boolean dialer, CompletableFuture<Link> result) {
    this.endpoint = endpoint;
    this.dialer = dialer;
    this.result = result;
    byte[] nonce = new byte[NONCE_BYTES];
    RANDOM.nextBytes(nonce);
    byte[] id = endpoint.id().getBytes(UTF_8);
    this.greeting = ByteBuffer.allocate(NONCE_BYTES + id.length).put(nonce).put(id).array();
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored")
  public void channelActive(ChannelHandlerContext context) {
    context
        .executor()
        .schedule(
            () -> fail(context, "the peer did not finish the handshake in time"),
            endpoint.options().silenceLimit().toMillis(),
            TimeUnit.MILLISECONDS);
    if (dialer) {
      send(context, Frame.Kind.HELLO, greeting);
    }
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, Frame frame)
      throws GeneralSecurityException, SSLException {
    if (result.isDone()) {
      return;
    }
    if (frame.kind() == Frame.Kind.REFUSAL && dialer) {
      fail(context, new String(frame.bytes(), UTF_8).replaceAll("\\p{Cntrl}", " "));
    } else if (frame.kind() == Frame.Kind.HELLO && peerGreeting == null) {
      greeted(context, frame);
    } else if (frame.kind() == Frame.Kind.PROOF && peerGreeting != null) {
      proved(context, frame.bytes(), peerGreeting);
    } else {
      refuse(context, "the peer does not speak px's protocol");
    }
  }

  private void greeted(ChannelHandlerContext context, Frame hello)
      throws GeneralSecurityException, SSLException {
    var remote = (InetSocketAddress) context.channel().remoteAddress();
    if (hello.id() != VERSION || hello.bytes().length <= NONCE_BYTES) {
      refuse(context, "the two processes run different versions of px");
    } else if (endpoint.needsTls(remote) && !Tls.protects(context.channel())) {
      refuse(context, "this connection must use TLS");
    } else if (dialer) {
      peerGreeting = hello.bytes();
      send(context, Frame.Kind.PROOF, proof(context, true, peerGreeting));
    } else {
      peerGreeting = hello.bytes();
      send(context, Frame.Kind.HELLO, greeting);
    }
  }

  private void proved(ChannelHandlerContext context, byte[] claimed, byte[] peer)
      throws GeneralSecurityException, SSLException {
    if (!MessageDigest.isEqual(claimed, proof(context, !dialer, peer))) {
      refuse(context, "the two processes do not have the same cluster secret");
      return;
    }
    if (!dialer) {
      send(context, Frame.Kind.PROOF, proof(context, false, peer));
    }
    String peerId = new String(peer, NONCE_BYTES, peer.length - NONCE_BYTES, UTF_8);
    var link = new Link(endpoint, peerId, context.channel());
    context.pipeline().get(FrameCodec.class).trustPeer();
    context.pipeline().replace(this, "link", new LinkHandler(endpoint, link));
    endpoint.opened(link);
    result.complete(link);
  }

  private byte[] proof(ChannelHandlerContext context, boolean ofDialer, byte[] peer)
      throws GeneralSecurityException, SSLException {
    Mac mac = Mac.getInstance("HmacSHA256");
    mac.init(new SecretKeySpec(endpoint.options().secret().getBytes(UTF_8), "HmacSHA256"));
    mac.update((byte) (ofDialer ? 'D' : 'L'));
    byte[][] parts = {dialer ? greeting : peer, dialer ? peer : greeting};
    for (byte[] part : parts) {
      mac.update(ByteBuffer.allocate(Integer.BYTES).putInt(part.length).array());
      mac.update(part);
    }
    return mac.doFinal(Tls.binding(context.channel()));
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    fail(context, "the peer closed the connection during the handshake");
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    fail(context, String.valueOf(cause.getMessage()));
  }

  private void refuse(ChannelHandlerContext context, String reason) {
    send(context, Frame.Kind.REFUSAL, reason.getBytes(UTF_8));
    fail(context, reason);
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  private void fail(ChannelHandlerContext context, String reason) {
    if (result.completeExceptionally(new MotionException(null, reason))) {
      context.close();
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  private static void send(ChannelHandlerContext context, Frame.Kind kind, byte[] bytes) {
    context.writeAndFlush(Frame.of(kind, VERSION, bytes));
  }
}
