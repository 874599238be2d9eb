package px.motion;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageCodec;
import io.netty.handler.codec.CorruptedFrameException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Frames to bytes and back. Until the peer has proved itself, only tiny frames are accepted. */
final class FrameCodec extends ByteToMessageCodec<Frame> {
  private static final int HANDSHAKE_BYTES = 512;
  private static final Frame.Kind[] KINDS = Frame.Kind.values();

  private int limit = HANDSHAKE_BYTES;
  private @Nullable Frame partial;
  private int filled;

  void trustPeer() {
    limit = Link.MAX_BYTES;
  }

  @Override
  @SuppressWarnings("EnumOrdinal")
  protected void encode(ChannelHandlerContext context, Frame frame, ByteBuf out) {
    byte[] bytes = frame.bytes();
    out.ensureWritable(Frame.HEADER_BYTES + bytes.length)
        .writeInt(bytes.length)
        .writeByte(frame.kind().ordinal())
        .writeLong(frame.id())
        .writeInt(frame.channel())
        .writeBytes(bytes);
  }

  @Override
  protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
    if (partial == null) {
      if (in.readableBytes() < Frame.HEADER_BYTES) {
        return;
      }
      partial = readHeader(in);
      filled = 0;
    }
    byte[] bytes = partial.bytes();
    int count = Math.min(in.readableBytes(), bytes.length - filled);
    in.readBytes(bytes, filled, count);
    filled += count;
    if (filled == bytes.length) {
      out.add(partial);
      partial = null;
    }
  }

  private Frame readHeader(ByteBuf in) {
    int length = in.readInt();
    int kind = in.readUnsignedByte();
    if (length < 0 || length > limit || kind >= KINDS.length) {
      in.skipBytes(in.readableBytes());
      throw new CorruptedFrameException("the peer does not speak px's protocol");
    }
    return new Frame(KINDS[kind], in.readLong(), in.readInt(), new byte[length]);
  }
}
