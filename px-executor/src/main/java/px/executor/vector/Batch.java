package px.executor.vector;

import java.util.List;

/**
 * Up to {@link #CAPACITY} rows, numbered densely from 0, in columns called channels. A column may
 * be computed only when it is asked for, so ask for no more than is needed. A batch and its vectors
 * are valid until the call that passed it returns.
 */
public interface Batch {
  int CAPACITY = 1024;

  int size();

  int width();

  Vector vector(int channel);

  /** Fills {@code out} with some of a column's rows, if it can without computing the others. */
  default void gather(int channel, int[] rows, int count, Vector out) {
    out.gather(vector(channel), rows, count);
  }

  /** Computes all columns now, as a thread should before it takes a lock to copy them. */
  default void materialize() {
    for (int channel = 0; channel < width(); channel++) {
      vector(channel);
    }
  }

  /** At least the bytes of the heap entries that the rows use. */
  default long entryBytes() {
    long bytes = 0;
    for (int channel = 0; channel < width(); channel++) {
      bytes += vector(channel).entryBytes(size());
    }
    return bytes;
  }

  static Batch of(List<Vector> vectors, int size) {
    return new Batch() {
      @Override
      public int size() {
        return size;
      }

      @Override
      public int width() {
        return vectors.size();
      }

      @Override
      public Vector vector(int channel) {
        return vectors.get(channel);
      }
    };
  }
}
