package px.server.wire;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.util.function.Consumer;

/**
 * The bytes that one peer has sent, seen a frame at a time. The owner looks at the next frame and
 * passes, drops or takes it. Passed frames leave uncopied, neighbours in one piece, and a frame
 * that is passed or dropped is never gathered, so its stated length reserves nothing.
 *
 * <pre>
 * | passed, not yet emitted | next frame: type, length, body ... | later frames
 * ^ readerIndex             ^ at
 * </pre>
 */
public final class Inbound {
  private static final int HEADER = 5;

  private Consumer<ByteBuf> outlet = ByteBuf::release;
  private ByteBuf bytes = Unpooled.EMPTY_BUFFER;
  private int at;

  /** How much of the last frame passed or dropped has yet to arrive. */
  private long owed;

  private boolean owedIsDropped;

  /** Says where passed bytes go. The outlet releases them. */
  public void passTo(Consumer<ByteBuf> destination) {
    outlet = destination;
  }

  /** Takes ownership of newly read bytes. */
  public void add(ByteBufAllocator allocator, ByteBuf more) {
    emit();
    if (bytes.isReadable()) {
      if (bytes.refCnt() == 1) {
        bytes.discardSomeReadBytes();
      }
      bytes = ByteToMessageDecoder.MERGE_CUMULATOR.cumulate(allocator, bytes, more);
    } else {
      bytes = more;
    }
    at = bytes.readerIndex();
    settle();
  }

  /** The bytes that wait for a decision. */
  public int available() {
    return bytes.writerIndex() - at;
  }

  /** Whether the outlet has had whole frames only, so that another may be put in. */
  public boolean betweenFrames() {
    return owed == 0;
  }

  public boolean hasHeader() {
    return available() >= HEADER;
  }

  public byte type() {
    return bytes.getByte(at);
  }

  public int bodyLength() {
    int length = bytes.getInt(at + 1);
    if (length < Integer.BYTES) {
      throw new ProtocolViolation("invalid message length");
    }
    return length - Integer.BYTES;
  }

  /** Whether the body is here, or its first {@code limit} bytes if it is longer. */
  public boolean hasBody(int limit) {
    return available() - HEADER >= Math.min(bodyLength(), limit);
  }

  public boolean hasBody() {
    return hasBody(Integer.MAX_VALUE);
  }

  /** Reads what has arrived of the body, in place. */
  public Fields fields() {
    return new Fields(
        bytes, at + HEADER, at + HEADER + Math.min(bodyLength(), available() - HEADER));
  }

  public void pass() {
    owed = HEADER + (long) bodyLength();
    owedIsDropped = false;
    settle();
  }

  public void drop() {
    owed = HEADER + (long) bodyLength();
    owedIsDropped = true;
    settle();
  }

  /** Removes the frame, which must be whole. */
  public Frame take() {
    var frame = new Frame(type(), fields().rest());
    drop();
    return frame;
  }

  /** Reads the waiting bytes in place, for the startup phase, whose packets are not frames. */
  Fields peek() {
    return new Fields(bytes, at, bytes.writerIndex());
  }

  /** Removes waiting bytes, whatever they mean. */
  byte[] takeBytes(int count) {
    byte[] taken = peek().bytes(count);
    owed = count;
    owedIsDropped = true;
    settle();
    return taken;
  }

  /** Hands the outlet all that has been passed, and lets go of a buffer that is used up. */
  public void emit() {
    int passed = at - bytes.readerIndex();
    if (available() > 0) {
      if (passed > 0) {
        outlet.accept(bytes.readRetainedSlice(passed));
      }
    } else if (passed > 0) {
      ByteBuf whole = bytes;
      bytes = Unpooled.EMPTY_BUFFER;
      at = 0;
      outlet.accept(whole);
    } else {
      release();
    }
  }

  /** Discards whatever is here. */
  public void release() {
    bytes.release();
    bytes = Unpooled.EMPTY_BUFFER;
    at = 0;
  }

  private void settle() {
    int count = (int) Math.min(owed, available());
    if (count == 0) {
      return;
    }
    owed -= count;
    if (owedIsDropped) {
      emit();
      at += count;
      bytes.readerIndex(at);
    } else {
      at += count;
    }
  }
}
