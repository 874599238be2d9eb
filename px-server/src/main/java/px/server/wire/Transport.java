package px.server.wire;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.time.Duration;
import px.motion.Sockets;

/**
 * The sockets of both legs. Not io_uring: it relays only some 4% faster, and with Netty 4.2's
 * transport for it the login tests can corrupt the native heap.
 */
public final class Transport {
  public static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);

  /** What a slow reader can make px hold for it. */
  private static final WriteBufferWaterMark BACKLOG = new WriteBufferWaterMark(64 << 10, 256 << 10);

  private Transport() {}

  /** A loop for each core: with fewer, a loop that has lost its core holds up too many clients. */
  public static EventLoopGroup newEventLoops() {
    return new MultiThreadIoEventLoopGroup(
        Runtime.getRuntime().availableProcessors(),
        new DefaultThreadFactory("px-door", true),
        Sockets.handlers());
  }

  public static ServerBootstrap server(EventLoopGroup loops) {
    return new ServerBootstrap()
        .group(loops)
        .channel(Sockets.SERVER)
        .option(ChannelOption.SO_REUSEADDR, true)
        .childOption(ChannelOption.TCP_NODELAY, true)
        .childOption(ChannelOption.SO_KEEPALIVE, true)
        .childOption(ChannelOption.WRITE_BUFFER_WATER_MARK, BACKLOG);
  }

  public static Bootstrap client(EventLoop loop) {
    return new Bootstrap()
        .group(loop)
        .channel(Sockets.CLIENT)
        .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, (int) CONNECT_TIMEOUT.toMillis())
        .option(ChannelOption.TCP_NODELAY, true)
        .option(ChannelOption.SO_KEEPALIVE, true)
        .option(ChannelOption.WRITE_BUFFER_WATER_MARK, BACKLOG);
  }
}
