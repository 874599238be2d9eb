package px.server.session;

import com.google.common.util.concurrent.Uninterruptibles;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import px.server.auth.Verifiers;
import px.server.config.ConfigException;
import px.server.wire.Peer;
import px.server.wire.Transport;

/** The port that clients connect to. Each gets a backend of its own on the primary. */
public final class FrontDoor implements AutoCloseable {
  /** What the door needs from the rest of the coordinator. */
  public record Services(Primary primary, Verifiers verifiers, Interceptor.Factory interceptors) {}

  /** Connections past the limit that are still heard out, to be refused in words or to cancel. */
  private static final int OVERFLOW = 100;

  private static final Duration DRAIN_TIME = Duration.ofSeconds(5);
  private static final Duration DRAIN_POLL = Duration.ofMillis(20);

  private final EventLoopGroup loops = Transport.newEventLoops();
  private final AtomicInteger connections = new AtomicInteger();
  private final Services services;
  private final Sessions sessions;
  private final Channel listener;
  private volatile DoorPolicy policy;

  /** Returns when it is listening. */
  public FrontDoor(InetSocketAddress address, DoorPolicy policy, Services services) {
    this.policy = policy;
    this.services = services;
    this.sessions = new Sessions(services.primary());
    ChannelFuture bound =
        Transport.server(loops)
            .childHandler(
                new ChannelInitializer<>() {
                  @Override
                  protected void initChannel(Channel channel) {
                    accept(channel);
                  }
                })
            .bind(address)
            .awaitUninterruptibly();
    if (!bound.isSuccess()) {
      stopLoops();
      throw new ConfigException(
          "could not listen on %s port %d: %s. Stop what uses that port, or choose another."
              .formatted(address.getHostString(), address.getPort(), bound.cause().getMessage()),
          bound.cause());
    }
    this.listener = bound.channel();
  }

  public int port() {
    return ((InetSocketAddress) listener.localAddress()).getPort();
  }

  /** Applies to connections made from now on. */
  public void reload(DoorPolicy newPolicy) {
    policy = newPolicy;
  }

  private void accept(Channel channel) {
    DoorPolicy current = policy;
    int count = connections.incrementAndGet();
    var _ = channel.closeFuture().addListener(_ -> connections.decrementAndGet());
    if (count > current.maxConnections() + OVERFLOW) {
      var _ = channel.close();
      return;
    }
    var arrival = new Arrival(Peer.on(channel), current, services, sessions);
    Thread.startVirtualThread(() -> arrival.run(count <= current.maxConnections()));
  }

  /** Stops accepting, gives open transactions a few seconds to end, and closes every session. */
  @Override
  public void close() {
    if (loops.isShuttingDown()) {
      return;
    }
    listener.close().awaitUninterruptibly();
    drain(false, DRAIN_TIME);
    drain(true, DRAIN_POLL.multipliedBy(10));
    stopLoops();
  }

  private void drain(boolean now, Duration patience) {
    long start = System.nanoTime();
    while (sessions.count() > 0 && System.nanoTime() - start < patience.toNanos()) {
      sessions.shutDown(now);
      Uninterruptibles.sleepUninterruptibly(DRAIN_POLL);
    }
  }

  private void stopLoops() {
    loops.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly();
  }
}
