package px.server.wire;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.util.concurrent.FastThreadLocal;

/**
 * Short messages are read into one buffer for each event loop, which is free again as soon as they
 * have been passed on. It stays in the processor's cache, as buffers from a pool do not.
 */
final class ReadBuffers extends AdaptiveRecvByteBufAllocator {
  private static final int SHORT_BYTES = 2048;
  private static final int MOST_BYTES = 64 << 10;

  private static final FastThreadLocal<ByteBuf> SHORT =
      new FastThreadLocal<>() {
        @Override
        protected ByteBuf initialValue() {
          return ByteBufAllocator.DEFAULT.directBuffer(SHORT_BYTES, SHORT_BYTES);
        }

        @Override
        protected void onRemoval(ByteBuf buffer) {
          buffer.release();
        }
      };

  ReadBuffers() {
    super(SHORT_BYTES, SHORT_BYTES, MOST_BYTES);
  }

  @Override
  @SuppressWarnings("deprecation") // Netty has no other name for what it asks of a handle.
  public Handle newHandle() {
    return new Reusing((ExtendedHandle) super.newHandle());
  }

  private static final class Reusing extends DelegatingHandle implements ExtendedHandle {
    private final ExtendedHandle sizer;

    Reusing(ExtendedHandle sizer) {
      super(sizer);
      this.sizer = sizer;
    }

    @Override
    public ByteBuf allocate(ByteBufAllocator allocator) {
      if (guess() > SHORT_BYTES) {
        return super.allocate(allocator);
      }
      if (SHORT.get().refCnt() > 1) {
        SHORT.remove(); // A session still needs what is in it.
      }
      return SHORT.get().clear().retain();
    }

    @Override
    public boolean continueReading(io.netty.util.UncheckedBooleanSupplier maybeMoreData) {
      return sizer.continueReading(maybeMoreData);
    }
  }
}
