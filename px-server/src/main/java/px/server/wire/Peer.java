package px.server.wire;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.concurrent.Future;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One connection, to a client or to its backend. During the login a virtual thread drives it with
 * the blocking methods. After {@link #listen} it belongs to its event loop.
 */
public final class Peer extends ChannelInboundHandlerAdapter {
  /** Called on the event loop. */
  public interface Listener {
    void received();

    void writabilityChanged();

    void closed();
  }

  private static final Logger LOG = LoggerFactory.getLogger(Peer.class);
  private static final int MAX_LOGIN_FRAME = 65_535;
  private static final Duration LINGER = Duration.ofSeconds(10);

  private final Channel channel;
  private final Inbound inbound = new Inbound();
  private @Nullable Listener listener;
  private Runnable waiter = () -> {};
  private boolean reading = true;
  private boolean unflushed;
  private boolean closing;

  private Peer(Channel channel) {
    this.channel = channel;
  }

  public static Peer on(Channel channel) {
    var peer = new Peer(channel);
    channel.pipeline().addLast(peer);
    return peer;
  }

  public Channel channel() {
    return channel;
  }

  public Inbound inbound() {
    return inbound;
  }

  public Optional<SSLSession> tlsSession() {
    return Optional.ofNullable(channel.pipeline().get(SslHandler.class))
        .map(tls -> tls.engine().getSession());
  }

  /** Sends at once, from any thread. */
  public void send(Messages messages) {
    send(messages.bytes());
  }

  public void send(Frame frame) {
    send(new Messages().add(frame));
  }

  public void send(ByteBuf bytes) {
    if (channel.eventLoop().inEventLoop()) {
      write(bytes);
      flush();
    } else {
      var _ = channel.writeAndFlush(bytes, channel.voidPromise());
    }
  }

  /** Closes once all that was written has left, or the other end has refused it for a while. */
  @SuppressWarnings("FutureReturnValueIgnored")
  public void close() {
    channel
        .eventLoop()
        .execute(() -> {
          if (closing) {
            return;
          }
          closing = true;
          inbound.release();
          setReading(true);
          Future<?> linger = closeAfter(LINGER);
          channel.closeFuture().addListener(_ -> linger.cancel(false));
          channel.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(ChannelFutureListener.CLOSE);
        });
  }

  /** Drops the connection unless the returned timer is cancelled in time. */
  @SuppressWarnings("FutureReturnValueIgnored")
  public Future<?> closeAfter(Duration delay) {
    return channel
        .eventLoop()
        .schedule((Runnable) channel::close, delay.toNanos(), TimeUnit.NANOSECONDS);
  }

  /** Waits for the next frame of the login. */
  public Frame receive() {
    return await(() -> {
      if (inbound.hasHeader() && inbound.bodyLength() > MAX_LOGIN_FRAME) {
        throw new ProtocolViolation("invalid message length");
      }
      return inbound.hasHeader() && inbound.hasBody() ? inbound.take() : null;
    });
  }

  /** Waits for a packet of the startup phase. */
  public Startup receiveStartup() {
    return Startup.read(
        await(() -> {
          if (inbound.available() < Integer.BYTES) {
            return null;
          }
          int length = inbound.peek().int32();
          if (length < 2 * Integer.BYTES || length > Startup.MAX_LENGTH) {
            throw new ProtocolViolation("invalid length of startup packet");
          }
          if (inbound.available() < length) {
            return null;
          }
          inbound.takeBytes(Integer.BYTES);
          return new Frame((byte) 0, inbound.takeBytes(length - Integer.BYTES));
        }));
  }

  /** Waits for the next byte, and leaves it there. */
  public byte peekByte() {
    return await(() -> inbound.available() > 0 ? inbound.peek().int8() : null);
  }

  public byte receiveByte() {
    return await(() -> inbound.available() > 0 ? inbound.takeBytes(1)[0] : null);
  }

  /**
   * Switches to TLS after an SSLRequest, sending {@code answer} as the last clear bytes, and waits
   * for the handshake. Bytes that came too early could be anyone's, so they end the connection.
   */
  public void startTls(SslHandler tls, ByteBuf answer) {
    handshake(
        tls,
        () -> {
          if (inbound.available() > 0) {
            throw new ProtocolViolation("received unencrypted data after SSL request");
          }
          send(answer);
          channel.pipeline().addFirst(tls);
        });
  }

  /** Switches to TLS for a client whose first bytes are the handshake, and waits for it. */
  public void startDirectTls(SslHandler tls) {
    handshake(
        tls,
        () -> {
          ByteBuf hello = Unpooled.wrappedBuffer(inbound.takeBytes(inbound.available()));
          channel.pipeline().addFirst(tls).fireChannelRead(hello).fireChannelReadComplete();
        });
  }

  private void handshake(SslHandler tls, Runnable start) {
    await(() -> {
      start.run();
      return tls;
    });
    if (!tls.handshakeFuture().awaitUninterruptibly().isSuccess()) {
      throw new ProtocolViolation(
          "SSL handshake failed: " + tls.handshakeFuture().cause().getMessage());
    }
  }

  /** Tries {@code attempt} on the event loop, now and after each read, until it gives a value. */
  private <T> T await(Supplier<@Nullable T> attempt) {
    var result = new CompletableFuture<T>();
    channel
        .eventLoop()
        .execute(() -> {
          waiter = () -> attempt(attempt, result);
          waiter.run();
        });
    try {
      return result.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  private <T> void attempt(Supplier<@Nullable T> attempt, CompletableFuture<T> result) {
    if (result.isDone()) {
      return;
    }
    try {
      T value = attempt.get();
      if (value != null) {
        result.complete(value);
      } else if (!channel.isActive()) {
        throw new Disconnected();
      }
    } catch (RuntimeException e) {
      result.completeExceptionally(e);
    }
    inbound.emit();
    setReading(closing || inbound.available() <= 2 * MAX_LOGIN_FRAME);
  }

  /** Ends the login. From here on, call the methods below on the event loop. */
  public void listen(Listener newListener) {
    listener = newListener;
    waiter = () -> {};
  }

  /** Queues bytes for the next {@link #flush}. */
  @SuppressWarnings("FutureReturnValueIgnored")
  public void write(ByteBuf bytes) {
    channel.write(bytes, channel.voidPromise());
    unflushed = true;
  }

  public void flush() {
    if (unflushed) {
      unflushed = false;
      channel.flush();
    }
  }

  public void setReading(boolean wanted) {
    if (reading != wanted) {
      reading = wanted;
      channel.config().setAutoRead(wanted);
    }
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    ByteBuf bytes = (ByteBuf) message;
    if (closing) {
      bytes.release();
      return;
    }
    inbound.add(context.alloc(), bytes);
    if (listener != null) {
      listener.received();
    } else {
      waiter.run();
      setReading(inbound.available() <= 2 * MAX_LOGIN_FRAME);
    }
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext context) {
    // Nothing follows in the pipeline.
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext context) {
    if (listener != null && !closing) {
      listener.writabilityChanged();
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    if (listener != null) {
      listener.closed();
    } else {
      waiter.run();
    }
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored")
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    LOG.debug("closing the connection with {}", channel.remoteAddress(), cause);
    channel.close();
  }
}
