package px.server.wire;

import io.netty.buffer.Unpooled;

/** One whole message, copied to the heap. */
@SuppressWarnings("ArrayRecordComponent")
public record Frame(byte type, byte[] body) {
  public Fields fields() {
    return new Fields(Unpooled.wrappedBuffer(body), 0, body.length);
  }
}
