package px.motion;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.handler.flush.FlushConsolidationHandler;
import io.netty.handler.ssl.OptionalSslHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A process's place in the cluster: its port, its links to other processes, and its exchanges. */
public final class Endpoint implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Endpoint.class);
  private static final int CORES_PER_THREAD = 8;
  private static final int FLUSHES_PER_WRITE = 16;

  /**
   * How an endpoint treats its peers.
   *
   * @param secret what every process of the cluster knows
   * @param tlsOnLoopback whether to encrypt even on loopback; elsewhere there is no choice
   * @param silenceLimit after how long without a sign of life a peer counts as gone
   */
  public record Options(String secret, boolean tlsOnLoopback, Duration silenceLimit) {
    @Override
    public String toString() {
      return "Options[tlsOnLoopback=" + tlsOnLoopback + ", silenceLimit=" + silenceLimit + "]";
    }
  }

  /** Called on a network thread, in order for each link, so it must not block. */
  public interface Listener {
    void onMessage(Link link, byte[] message);

    CompletableFuture<byte[]> onRequest(Link link, byte[] request);

    void onClose(Link link, MotionException reason);
  }

  private final String id;
  private final Options options;
  private final Listener listener;
  private final EventLoopGroup loops;
  private final Link self;
  private final Exchanges exchanges = new Exchanges();
  private final Map<String, CompletableFuture<Link>> links = new ConcurrentHashMap<>();

  /** Creates an endpoint whose {@code id} no other process has, or has had before a restart. */
  @SuppressWarnings("FutureReturnValueIgnored")
  public Endpoint(String id, Options options, Listener listener) {
    this.id = id;
    this.options = options;
    this.listener = listener;
    this.loops =
        new MultiThreadIoEventLoopGroup(
            Math.ceilDiv(Runtime.getRuntime().availableProcessors(), CORES_PER_THREAD),
            new DefaultThreadFactory("px-motion", true),
            Sockets.handlers());
    this.self = new Link(this, id, null);
    long millis = options.silenceLimit().toMillis();
    loops.scheduleWithFixedDelay(exchanges::sweep, millis, millis, TimeUnit.MILLISECONDS);
  }

  public String id() {
    return id;
  }

  /** Accepts peers at the address, and returns it with the port that was bound. */
  public InetSocketAddress listen(InetSocketAddress address) throws IOException {
    ChannelFuture bound =
        new ServerBootstrap()
            .group(loops)
            .channel(Sockets.SERVER)
            .option(ChannelOption.SO_REUSEADDR, true)
            .childHandler(initializer(this::accept))
            .bind(address)
            .awaitUninterruptibly();
    if (!bound.isSuccess()) {
      throw new IOException(
          "could not listen on %s port %d: %s"
              .formatted(address.getHostString(), address.getPort(), bound.cause().getMessage()),
          bound.cause());
    }
    return (InetSocketAddress) bound.channel().localAddress();
  }

  /** Connects to whichever process listens at the address. */
  public CompletableFuture<Link> dial(InetSocketAddress address) {
    var result = new CompletableFuture<Link>();
    new Bootstrap()
        .group(loops)
        .channel(Sockets.CLIENT)
        .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, (int) options.silenceLimit().toMillis())
        .handler(
            initializer(channel -> {
              if (needsTls(address)) {
                channel.pipeline().addLast(Tls.client(channel.alloc()));
              }
              addProtocol(channel, new Handshake(this, true, result));
            }))
        .connect(address)
        .addListener(connected -> {
          if (!connected.isSuccess()) {
            String reason = String.valueOf(connected.cause().getMessage());
            result.completeExceptionally(new MotionException(null, reason));
          }
        });
    return result;
  }

  /**
   * The link to a known process, made if need be. Both ends must ask: the one with the lower id
   * dials and the other waits, so that a pair never has two connections.
   */
  @SuppressWarnings("FutureReturnValueIgnored")
  public CompletableFuture<Link> link(String peer, InetSocketAddress address) {
    if (peer.equals(id)) {
      return CompletableFuture.completedFuture(self);
    }
    var pending = new CompletableFuture<Link>();
    CompletableFuture<Link> known = links.putIfAbsent(peer, pending);
    if (known != null) {
      return known;
    }
    Consumer<String> giveUp =
        reason -> {
          var failure = new MotionException(peer, "could not connect to " + peer + ": " + reason);
          if (pending.completeExceptionally(failure)) {
            links.remove(peer, pending);
          }
        };
    if (id.compareTo(peer) < 0) {
      dial(address)
          .whenComplete((_, failure) ->
              giveUp.accept(
                  failure == null
                      ? "another process has its port"
                      : String.valueOf(failure.getMessage())));
    } else {
      loops.schedule(
          () -> giveUp.accept("it did not call"),
          options.silenceLimit().toMillis(),
          TimeUnit.MILLISECONDS);
    }
    return pending;
  }

  /** This process's link to itself. */
  public Link self() {
    return self;
  }

  /** Opens this process's part of an exchange, whose number all its processes agree on. */
  public Exchange open(long exchange) {
    return exchanges.open(exchange);
  }

  /** How many exchanges are open, or hold data for a task that has not started. */
  public int openExchanges() {
    return exchanges.size();
  }

  @Override
  public void close() {
    for (CompletableFuture<Link> link : List.copyOf(links.values())) {
      link.completeExceptionally(new MotionException(null, "this process is shutting down"));
      if (!link.isCompletedExceptionally()) {
        link.resultNow().close("this process is shutting down");
      }
    }
    loops.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly();
  }

  Options options() {
    return options;
  }

  Listener listener() {
    return listener;
  }

  Exchanges exchanges() {
    return exchanges;
  }

  boolean needsTls(InetSocketAddress peer) {
    return options.tlsOnLoopback() || peer.isUnresolved() || !peer.getAddress().isLoopbackAddress();
  }

  void opened(Link link) {
    CompletableFuture<Link> earlier =
        links.put(link.peer(), CompletableFuture.completedFuture(link));
    if (earlier != null && !earlier.complete(link) && !earlier.isCompletedExceptionally()) {
      earlier.resultNow().close("it connected again");
    }
  }

  void closed(Link link, MotionException reason) {
    CompletableFuture<Link> known = links.get(link.peer());
    if (known != null && known.isDone() && link.equals(known.exceptionally(_ -> self).join())) {
      links.remove(link.peer(), known);
    }
    exchanges.lost(link, reason);
    listener.onClose(link, reason);
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  private void accept(Channel channel) {
    var remote = (InetSocketAddress) channel.remoteAddress();
    var result = new CompletableFuture<Link>();
    result.whenComplete((_, failure) -> {
      if (failure != null) {
        LOG.warn("refused a connection from {}: {}", remote, failure.getMessage());
      }
    });
    channel.pipeline().addLast(new OptionalSslHandler(Tls.server()));
    addProtocol(channel, new Handshake(this, false, result));
  }

  private static void addProtocol(Channel channel, Handshake handshake) {
    channel.config().setOption(ChannelOption.TCP_NODELAY, true);
    channel
        .pipeline()
        .addLast(new FlushConsolidationHandler(FLUSHES_PER_WRITE, true), new FrameCodec())
        .addLast(handshake);
  }

  private static ChannelHandler initializer(Consumer<Channel> setUp) {
    return new ChannelInitializer<>() {
      @Override
      protected void initChannel(Channel channel) {
        setUp.accept(channel);
      }
    };
  }
}
