package px.motion;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.channel.Channel;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The one connection to another process, or a process's link to itself. What one thread sends
 * arrives in order, until the link closes; a closed link never reopens.
 */
public final class Link {
  /** The most bytes in one message or parcel. */
  public static final int MAX_BYTES = 256 << 20;

  private final Endpoint endpoint;
  private final String peer;
  private final @Nullable Channel channel;
  private final AtomicLong lastRequest = new AtomicLong();
  private final Map<Long, CompletableFuture<byte[]>> unanswered = new ConcurrentHashMap<>();
  private final AtomicReference<@Nullable MotionException> loss = new AtomicReference<>();

  Link(Endpoint endpoint, String peer, @Nullable Channel channel) {
    this.endpoint = endpoint;
    this.peer = peer;
    this.channel = channel;
  }

  /** The other process's id. */
  public String peer() {
    return peer;
  }

  /** Whether this is the process's link to itself. */
  public boolean isLocal() {
    return channel == null;
  }

  public boolean isOpen() {
    return loss.get() == null;
  }

  public boolean isEncrypted() {
    return channel != null && Tls.protects(channel);
  }

  /** The address that the other process speaks from. */
  public InetAddress peerAddress() {
    return channel == null
        ? InetAddress.getLoopbackAddress()
        : ((InetSocketAddress) channel.remoteAddress()).getAddress();
  }

  /** Sends without waiting. On a closed link the message is dropped. */
  public void send(byte[] message) {
    write(Frame.of(Frame.Kind.MESSAGE, 0, message));
  }

  /** Sends without waiting. The reply fails with a {@link MotionException} if the link closes. */
  public CompletableFuture<byte[]> request(byte[] message) {
    long number = lastRequest.incrementAndGet();
    var reply = new CompletableFuture<byte[]>();
    unanswered.put(number, reply);
    write(Frame.of(Frame.Kind.REQUEST, number, message));
    MotionException lost = loss.get();
    if (lost != null) {
      unanswered.remove(number);
      reply.completeExceptionally(lost);
    }
    return reply;
  }

  /** Closes the connection, and fails whatever still depends on it. */
  @SuppressWarnings("FutureReturnValueIgnored")
  public void close(String reason) {
    var lost = new MotionException(peer, "lost the connection to " + peer + ": " + reason);
    if (!loss.compareAndSet(null, lost)) {
      return;
    }
    if (channel != null) {
      channel.close();
    }
    unanswered.values().forEach(reply -> reply.completeExceptionally(lost));
    unanswered.clear();
    endpoint.closed(this, lost);
  }

  @Nullable MotionException loss() {
    return loss.get();
  }

  void write(Frame frame) {
    write(frame, true);
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  void write(Frame frame, boolean flush) {
    if (channel == null) {
      deliver(frame);
    } else if (frame.bytes().length > MAX_BYTES) {
      throw new MotionException(null, "cannot send more than " + MAX_BYTES + " bytes at once");
    } else if (isOpen() && !flush) {
      channel.write(frame, channel.voidPromise());
    } else if (isOpen()) {
      // The void promise sends a failed write to the pipeline's handler, which closes the link.
      channel.writeAndFlush(frame, channel.voidPromise());
    }
  }

  void deliver(Frame frame) {
    if (!isOpen()) {
      return;
    }
    switch (frame.kind()) {
      case HEARTBEAT -> {}
      case MESSAGE -> endpoint.listener().onMessage(this, frame.bytes());
      case REQUEST -> answer(frame);
      case REPLY, REFUSAL -> answered(frame);
      case DATA, END, CREDIT, ENOUGH -> endpoint.exchanges().deliver(this, frame);
      default -> close("it repeated the handshake");
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  private void answer(Frame request) {
    endpoint
        .listener()
        .onRequest(this, request.bytes())
        .thenAccept(reply -> write(Frame.of(Frame.Kind.REPLY, request.id(), reply)))
        .exceptionally(failure -> {
          Throwable cause = failure.getCause() == null ? failure : failure.getCause();
          byte[] reason = String.valueOf(cause.getMessage()).getBytes(UTF_8);
          write(Frame.of(Frame.Kind.REFUSAL, request.id(), reason));
          return null;
        });
  }

  private void answered(Frame frame) {
    CompletableFuture<byte[]> reply = unanswered.remove(frame.id());
    if (reply == null) {
      return;
    }
    if (frame.kind() == Frame.Kind.REPLY) {
      reply.complete(frame.bytes());
    } else {
      reply.completeExceptionally(new MotionException(null, new String(frame.bytes(), UTF_8)));
    }
  }

  @Override
  public String toString() {
    return peer;
  }
}
