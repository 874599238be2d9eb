package px.executor.cache;

import px.executor.vector.Vector;

/** A column of any number of rows, from which vectors are filled. */
public interface StoredColumn {
  void slice(int from, int count, Vector out);

  void gather(int[] rows, int count, Vector out);
}
