package px.executor.cache;

import px.executor.vector.Vector;

/** A column of any number of rows, from which vectors are filled. */
public interface StoredColumn {
  default void slice(int from, int count, Vector out) {
    int[] rows = new int[count];
    gather(rows, Packed.findAll(from, from + count, rows, 0), out);
  }

  void gather(int[] rows, int count, Vector out);
}
