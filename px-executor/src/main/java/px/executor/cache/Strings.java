package px.executor.cache;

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
    return new Flat(new Heap(bytes, offsets, count));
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
}
