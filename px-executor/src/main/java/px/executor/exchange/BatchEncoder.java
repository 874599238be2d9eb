package px.executor.exchange;

import java.nio.ByteBuffer;
import java.util.Arrays;
import px.catalog.SqlError;
import px.catalog.SqlState;
import px.executor.vector.Batch;
import px.executor.vector.Heap;
import px.executor.vector.Vector;

/**
 * Turns batches into bytes that stand alone, for {@link BatchDecoder}. One thread uses it.
 *
 * <pre>
 * batch:   int rows, int[] where each column starts, columns
 * column:  byte flags, byte scale, [NULL bits], [display scales], packed words, [entries]
 * entries: int count, packed lengths, bytes: those of the heap that the rows use, each once
 * </pre>
 */
public final class BatchEncoder {
  static final int HAS_NULLS = 1;
  static final int HAS_DISPLAY_SCALES = 2;
  static final int CODED = 4;

  private static final int MAX_BYTES = 1 << 30;

  /** A larger heap has few repeats within one batch, and would need too large a table. */
  private static final int MAX_REMAPPED_ENTRIES = 1 << 16;

  private ByteBuffer out = ByteBuffer.allocate(0);
  private long[] scratch = new long[0];
  private int[] used = new int[0];

  /** For each code of the heap at hand, its new code plus one. All zero between columns. */
  private int[] newCodes = new int[0];

  public byte[] encode(Batch batch) {
    int header = Integer.BYTES * (1 + batch.width());
    out.clear();
    reserve(header);
    out.putInt(batch.size()).position(header);
    for (int channel = 0; channel < batch.width(); channel++) {
      out.putInt(Integer.BYTES * (1 + channel), out.position());
      writeColumn(batch.vector(channel), batch.size());
    }
    return Arrays.copyOf(out.array(), out.position());
  }

  private void writeColumn(Vector vector, int rows) {
    boolean[] nulls = vector.nulls();
    byte[] displayScales = vector.displayScales();
    int flags =
        (nulls == null ? 0 : HAS_NULLS)
            | (displayScales == null ? 0 : HAS_DISPLAY_SCALES)
            | (vector.isCoded() ? CODED : 0);
    reserve(2L + Integer.BYTES + 2L * rows + 2L * PackedWords.maxBytes(rows));
    out.put((byte) flags).put((byte) vector.scale());
    if (nulls != null) {
      writeBits(nulls, rows);
    }
    if (displayScales != null) {
      out.put(displayScales, 0, rows);
    }
    if (vector.isCoded()) {
      writeCoded(vector, rows);
    } else {
      PackedWords.write(vector.words(), nulls, rows, out);
    }
  }

  private void writeBits(boolean[] flags, int rows) {
    for (int first = 0; first < rows; first += Byte.SIZE) {
      int bits = 0;
      for (int bit = 0; bit < Byte.SIZE && first + bit < rows; bit++) {
        bits |= (flags[first + bit] ? 1 : 0) << bit;
      }
      out.put((byte) bits);
    }
  }

  private void writeCoded(Vector vector, int rows) {
    Heap heap = vector.heap();
    int entries = renumber(vector, rows);
    PackedWords.write(scratch, null, rows, out);
    long bytes = 0;
    for (int i = 0; i < entries; i++) {
      scratch[i] = heap.length(used[i]);
      bytes += scratch[i];
    }
    PackedWords.write(scratch, null, entries, out.putInt(entries));
    reserve(bytes);
    for (int first = 0, end; first < entries; first = end) {
      end = first + 1;
      while (end < entries && used[end] == used[end - 1] + 1) {
        end++;
      }
      int start = heap.start(used[first]);
      out.put(heap.bytes(), start, heap.end(used[end - 1]) - start);
    }
  }

  /** Lists the codes that the rows use, puts each row's place in that list in the scratch. */
  private int renumber(Vector vector, int rows) {
    if (scratch.length < rows) {
      scratch = new long[rows];
      used = new int[rows];
    }
    int heapSize = vector.heap().size();
    boolean remap = heapSize <= MAX_REMAPPED_ENTRIES;
    if (remap && newCodes.length < heapSize) {
      newCodes = new int[Math.max(heapSize, 2 * newCodes.length)];
    }
    int entries = 0;
    for (int row = 0; row < rows; row++) {
      int code = vector.code(row);
      if (vector.isNull(row)) {
        scratch[row] = 0;
      } else if (remap && newCodes[code] != 0) {
        scratch[row] = newCodes[code] - 1L;
      } else {
        scratch[row] = entries;
        used[entries++] = code;
        if (remap) {
          newCodes[code] = entries;
        }
      }
    }
    for (int i = 0; remap && i < entries; i++) {
      newCodes[used[i]] = 0;
    }
    return entries;
  }

  private void reserve(long bytes) {
    if (out.remaining() >= bytes) {
      return;
    }
    long needed = out.position() + bytes;
    if (needed > MAX_BYTES) {
      throw new SqlError(SqlState.PROGRAM_LIMIT_EXCEEDED, "a batch of rows exceeds 1 GB");
    }
    int capacity = Math.clamp(2L * out.capacity(), (int) needed, MAX_BYTES);
    out = ByteBuffer.allocate(capacity).order(PackedWords.ORDER).put(out.flip());
  }
}
