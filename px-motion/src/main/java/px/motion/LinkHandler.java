package px.motion;

import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.timeout.IdleState;
import io.netty.handler.timeout.IdleStateEvent;
import io.netty.handler.timeout.IdleStateHandler;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The end of an authenticated connection's pipeline: delivers frames, and watches for silence. */
final class LinkHandler extends SimpleChannelInboundHandler<Frame> {
  private static final Logger LOG = LoggerFactory.getLogger(LinkHandler.class);
  private static final int HEARTBEATS_PER_LIMIT = 20;

  private final Link link;
  private final long silenceMillis;

  LinkHandler(Endpoint endpoint, Link link) {
    this.link = link;
    this.silenceMillis = endpoint.options().silenceLimit().toMillis();
  }

  @Override
  public void handlerAdded(ChannelHandlerContext context) {
    // It watches raw bytes: a long frame on a slow network is not silence.
    long heartbeatMillis = silenceMillis / HEARTBEATS_PER_LIMIT;
    context
        .pipeline()
        .addFirst(new IdleStateHandler(silenceMillis, heartbeatMillis, 0, TimeUnit.MILLISECONDS));
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, Frame frame) {
    link.deliver(frame);
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) {
    if (event instanceof IdleStateEvent idle) {
      if (idle.state() == IdleState.WRITER_IDLE) {
        link.write(Frame.signal(Frame.Kind.HEARTBEAT, 0, 0));
      } else {
        link.close("it has not answered for " + silenceMillis + " ms");
      }
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    link.close("it closed the connection");
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    if (!(cause instanceof IOException)) {
      LOG.warn("closing the connection to {}", link.peer(), cause);
    }
    link.close(String.valueOf(cause.getMessage()));
  }
}
