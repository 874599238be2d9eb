package px.executor.hash;

import px.executor.vector.Values;
import px.executor.vector.Vector;
import px.plan.Kind;

/** Checks, a column at a time, rows that a hash has paired. */
public final class KeyEquality {
  private KeyEquality() {}

  /**
   * Sets the flag of each pair whose values differ, NULL being a value, and tells whether any did.
   */
  public static boolean markDifferent(
      Vector a, int[] aRows, Vector b, int[] bRows, int count, boolean[] different) {
    boolean any = false;
    boolean wordsTell = wordsTell(a, b);
    long[] x = a.words();
    long[] y = b.words();
    if (wordsTell && a.nulls() == null && b.nulls() == null) {
      for (int i = 0; i < count; i++) {
        if (x[aRows[i]] != y[bRows[i]]) {
          different[i] = true;
          any = true;
        }
      }
      return any;
    }
    for (int i = 0; i < count; i++) {
      int left = aRows[i];
      int right = bRows[i];
      boolean alike =
          !a.isNull(left)
              && !b.isNull(right)
              && (wordsTell ? x[left] == y[right] : sameEntry(a, left, b, right));
      if (!alike && !Values.same(a, left, b, right)) {
        different[i] = true;
        any = true;
      }
    }
    return any;
  }

  private static boolean sameEntry(Vector a, int left, Vector b, int right) {
    return a.kind().isBytes() && a.heap().sameBytes(a.code(left), b.heap(), b.code(right));
  }

  private static boolean wordsTell(Vector a, Vector b) {
    return a.kind() == Kind.NUMERIC
        ? !a.isCoded() && !b.isCoded() && a.scale() == b.scale()
        : a.kind().isPlainWord();
  }
}
