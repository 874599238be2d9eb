package px.executor.exchange;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Words as their bounds, then each one's distance from the lower in 0, 1, 2, 4 or 8 bytes. */
@SuppressWarnings("ByteBufferBackingArray") // Every buffer here is a whole array.
final class PackedWords {
  static final ByteOrder ORDER = ByteOrder.LITTLE_ENDIAN;

  private static final VarHandle CHAR = MethodHandles.byteArrayViewVarHandle(char[].class, ORDER);
  private static final VarHandle INT = MethodHandles.byteArrayViewVarHandle(int[].class, ORDER);
  private static final VarHandle LONG = MethodHandles.byteArrayViewVarHandle(long[].class, ORDER);

  private PackedWords() {}

  static int maxBytes(int count) {
    return (count + 2) * Long.BYTES;
  }

  /** The word of a NULL does not widen the others, and does not survive. */
  static void write(long[] words, boolean @Nullable [] nulls, int count, ByteBuffer out) {
    long min = Long.MAX_VALUE;
    long max = Long.MIN_VALUE;
    for (int i = 0; i < count; i++) {
      if (nulls == null || !nulls[i]) {
        min = Math.min(min, words[i]);
        max = Math.max(max, words[i]);
      }
    }
    if (min > max) {
      min = 0;
      max = 0;
    }
    out.putLong(min).putLong(max);
    int width = width(min, max);
    pack(words, count, min, width, out.array(), out.position());
    out.position(out.position() + count * width);
  }

  static void read(ByteBuffer in, int count, long[] words) {
    long min = in.getLong();
    int width = width(min, in.getLong());
    unpack(in.array(), in.position(), count, min, width, words);
    in.position(in.position() + count * width);
  }

  private static int width(long min, long max) {
    int bytes = Math.ceilDiv(Long.SIZE - Long.numberOfLeadingZeros(max - min), Byte.SIZE);
    return bytes <= 2 ? bytes : bytes <= 4 ? 4 : 8;
  }

  private static void pack(long[] words, int count, long min, int width, byte[] bytes, int at) {
    switch (width) {
      case 0 -> {}
      case 1 -> {
        for (int i = 0; i < count; i++) {
          bytes[at + i] = (byte) (words[i] - min);
        }
      }
      case 2 -> {
        for (int i = 0; i < count; i++) {
          CHAR.set(bytes, at + 2 * i, (char) (words[i] - min));
        }
      }
      case 4 -> {
        for (int i = 0; i < count; i++) {
          INT.set(bytes, at + 4 * i, (int) (words[i] - min));
        }
      }
      default -> {
        for (int i = 0; i < count; i++) {
          LONG.set(bytes, at + 8 * i, words[i]);
        }
      }
    }
  }

  private static void unpack(byte[] bytes, int at, int count, long min, int width, long[] words) {
    switch (width) {
      case 0 -> Arrays.fill(words, 0, count, min);
      case 1 -> {
        for (int i = 0; i < count; i++) {
          words[i] = min + (bytes[at + i] & 0xff);
        }
      }
      case 2 -> {
        for (int i = 0; i < count; i++) {
          words[i] = min + (char) CHAR.get(bytes, at + 2 * i);
        }
      }
      case 4 -> {
        for (int i = 0; i < count; i++) {
          words[i] = min + Integer.toUnsignedLong((int) INT.get(bytes, at + 4 * i));
        }
      }
      default -> {
        for (int i = 0; i < count; i++) {
          words[i] = (long) LONG.get(bytes, at + 8 * i);
        }
      }
    }
  }
}
