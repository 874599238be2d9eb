package px.server.wire;

import com.google.common.base.Throwables;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.IoEventLoopGroup;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.uring.IoUring;
import io.netty.channel.uring.IoUringBufferRingConfig;
import io.netty.channel.uring.IoUringChannelOption;
import io.netty.channel.uring.IoUringFixedBufferRingAllocator;
import io.netty.channel.uring.IoUringIoHandler;
import io.netty.channel.uring.IoUringIoHandlerConfig;
import io.netty.channel.uring.IoUringServerSocketChannel;
import io.netty.channel.uring.IoUringSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import px.motion.Sockets;

/**
 * The sockets of both legs. Where the kernel allows it they use io_uring, so that one system call
 * does the reads and writes of all sessions that are ready: a relay's time is mostly such calls.
 */
public final class Transport {
  public static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(10);

  private static final Logger LOG = LoggerFactory.getLogger(Transport.class);

  /** What a slow reader can make px hold for it. */
  private static final WriteBufferWaterMark BACKLOG = new WriteBufferWaterMark(64 << 10, 256 << 10);

  /** All connections of a loop read into its one ring, so an idle one holds no buffer. */
  private static final short RING = 1;

  private static final short RING_BUFFERS = 16;
  private static final int RING_BUFFER_BYTES = 32 << 10;

  private Transport() {}

  /** A loop for every two cores: fewer, busier loops handle more messages for each wake-up. */
  public static EventLoopGroup newEventLoops() {
    int count = Math.max(1, Runtime.getRuntime().availableProcessors() / 2);
    var threads = new DefaultThreadFactory("px-door", true);
    if (IoUring.isAvailable() && IoUring.isRegisterBufferRingIncSupported()) {
      try {
        return new MultiThreadIoEventLoopGroup(count, threads, uringHandlers());
      } catch (IllegalStateException e) {
        // Rings count against the user's limit on locked memory.
        LOG.info("relaying without io_uring: {}", Throwables.getRootCause(e).getMessage());
      }
    }
    return new MultiThreadIoEventLoopGroup(count, threads, Sockets.handlers());
  }

  public static ServerBootstrap server(EventLoopGroup loops) {
    ServerBootstrap server =
        new ServerBootstrap()
            .group(loops)
            .option(ChannelOption.SO_REUSEADDR, true)
            .childOption(ChannelOption.TCP_NODELAY, true)
            .childOption(ChannelOption.SO_KEEPALIVE, true)
            .childOption(ChannelOption.WRITE_BUFFER_WATER_MARK, BACKLOG);
    return usesUring(loops)
        ? server
            .channel(IoUringServerSocketChannel.class)
            .childOption(IoUringChannelOption.IO_URING_BUFFER_GROUP_ID, RING)
        : server.channel(Sockets.SERVER);
  }

  public static Bootstrap client(EventLoop loop) {
    Bootstrap client =
        new Bootstrap()
            .group(loop)
            .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, (int) CONNECT_TIMEOUT.toMillis())
            .option(ChannelOption.TCP_NODELAY, true)
            .option(ChannelOption.SO_KEEPALIVE, true)
            .option(ChannelOption.WRITE_BUFFER_WATER_MARK, BACKLOG);
    return usesUring(loop)
        ? client
            .channel(IoUringSocketChannel.class)
            .option(IoUringChannelOption.IO_URING_BUFFER_GROUP_ID, RING)
        : client.channel(Sockets.CLIENT);
  }

  private static boolean usesUring(EventLoopGroup loops) {
    return ((IoEventLoopGroup) loops).isIoType(IoUringIoHandler.class);
  }

  private static IoHandlerFactory uringHandlers() {
    IoUringBufferRingConfig ring =
        IoUringBufferRingConfig.builder()
            .bufferGroupId(RING)
            .bufferRingSize(RING_BUFFERS)
            .batchSize(RING_BUFFERS / 2)
            .incremental(true)
            .allocator(new IoUringFixedBufferRingAllocator(RING_BUFFER_BYTES))
            .build();
    return IoUringIoHandler.newFactory(new IoUringIoHandlerConfig().setBufferRingConfig(ring));
  }
}
