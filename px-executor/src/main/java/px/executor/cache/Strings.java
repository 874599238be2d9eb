package px.executor.cache;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import px.executor.vector.Heap;
import px.executor.vector.Vector;

/** A byte string for each row; empty for a NULL. It sets a vector's heap and words, no more. */
sealed interface Strings extends StoredColumn {
  long retainedBytes();

  static Strings of(Vector values, int count, boolean compress) {
    Heap source = values.heap();
    int[] offsets = new int[count + 1];
    for (int row = 0; row < count; row++) {
      offsets[row + 1] = offsets[row] + (values.isNull(row) ? 0 : source.length(values.code(row)));
    }
    byte[] bytes = new byte[offsets[count] + Heap.PADDING];
    for (int row = 0; row < count; row++) {
      if (!values.isNull(row)) {
        int length = offsets[row + 1] - offsets[row];
        System.arraycopy(
            source.bytes(), source.start(values.code(row)), bytes, offsets[row], length);
      }
    }
    var flat = new Heap(bytes, offsets, count);
    Strings packed =
        compress && offsets[count] >= Compressed.LEAST_BYTES ? Compressed.of(flat) : null;
    return packed == null ? new Flat(flat) : packed;
  }

  /** Vectors share the heap, in which a row's code is its number. */
  record Flat(Heap heap) implements Strings {
    @Override
    public void slice(int from, int count, Vector out) {
      out.setHeap(heap);
      long[] codes = out.words();
      for (int i = 0; i < count; i++) {
        codes[i] = (long) from + i;
      }
    }

    @Override
    public void gather(int[] rows, int count, Vector out) {
      out.setHeap(heap);
      long[] codes = out.words();
      for (int i = 0; i < count; i++) {
        codes[i] = rows[i];
      }
    }

    @Override
    public long retainedBytes() {
      return heap.retainedBytes();
    }
  }

  /** Vectors get their rows decoded into their own heaps. */
  final class Compressed implements Strings {
    private static final int LEAST_BYTES = 256 << 10;

    /** To save less than this share is not worth the decoding. */
    private static final double LEAST_SAVING = 0.3;

    private static final int TRIAL_BYTES = 32 << 10;

    /** A join may ask for one row a whole batch of times, and each is decoded anew. */
    private static final int LONGEST = 16 << 10;

    private final SymbolTable table;
    private final byte[] codes;
    private final int[] offsets;
    private final Packed lengths;

    /** Only a hint: threads that race may lose each other's counts. */
    private long rowsDecoded;

    private Compressed(SymbolTable table, byte[] codes, int[] offsets, Packed lengths) {
      this.table = table;
      this.codes = codes;
      this.offsets = offsets;
      this.lengths = lengths;
    }

    /** Null as soon as the strings turn out not to shrink enough. */
    private static @Nullable Compressed of(Heap flat) {
      SymbolEncoder encoder = SymbolEncoder.train(flat);
      int count = flat.size();
      byte[] codes = new byte[flat.end(count - 1)];
      int[] offsets = new int[count + 1];
      long[] lengths = new long[count];
      for (int row = 0; row < count; row++) {
        lengths[row] = flat.length(row);
        if (lengths[row] > LONGEST) {
          return null;
        }
        int room = offsets[row] + 2 * flat.length(row);
        codes = room > codes.length ? Arrays.copyOf(codes, room) : codes;
        offsets[row + 1] = encoder.encode(flat, row, codes, offsets[row]);
        if (flat.end(row) > TRIAL_BYTES && offsets[row + 1] > (1 - LEAST_SAVING) * flat.end(row)) {
          return null;
        }
      }
      return new Compressed(
          encoder.table(),
          Arrays.copyOf(codes, offsets[count]),
          offsets,
          Packed.of(lengths, count));
    }

    long rowsDecoded() {
      return rowsDecoded;
    }

    @Override
    public void slice(int from, int count, Vector out) {
      lengths.unpack(from, count, out.words());
      Heap heap = layOut(count, out);
      table.decode(codes, offsets[from], offsets[from + count], heap.bytes(), 0);
    }

    @Override
    public void gather(int[] rows, int count, Vector out) {
      lengths.gather(rows, count, out.words());
      Heap heap = layOut(count, out);
      for (int i = 0; i < count; ) {
        int first = i++;
        while (i < count && rows[i] == rows[i - 1] + 1) {
          i++;
        }
        table.decode(
            codes, offsets[rows[first]], offsets[rows[i - 1] + 1], heap.bytes(), heap.start(first));
      }
    }

    /**
     * Turns the vector's words from lengths into the codes of entries that long, yet to be written.
     */
    private Heap layOut(int count, Vector out) {
      rowsDecoded += count;
      long[] words = out.words();
      int total = 0;
      for (int i = 0; i < count; i++) {
        total += (int) words[i];
      }
      Heap heap = out.writableHeap();
      int end = heap.reserve(total);
      for (int i = 0; i < count; i++) {
        end += (int) words[i];
        words[i] = heap.commit(end);
      }
      return heap;
    }

    @Override
    public long retainedBytes() {
      return SymbolTable.BYTES
          + codes.length
          + (long) Integer.BYTES * offsets.length
          + lengths.retainedBytes();
    }
  }
}
