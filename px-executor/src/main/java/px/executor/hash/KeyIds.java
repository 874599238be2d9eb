package px.executor.hash;

import java.util.List;
import px.executor.vector.Vector;

/** One way to number distinct keys, 0, 1, 2 and so on, as they are met. */
sealed interface KeyIds permits WordKeys, PackedKeys, HashedKeys {
  int size();

  long retainedBytes();

  /** Finds each key's id, adding those that are new; or adds none, and returns false. */
  boolean tryAssign(List<Vector> keys, int count, int[] out);

  /** The keys, by id. It takes no more after this. */
  List<Vector> keys();
}
