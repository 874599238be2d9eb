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
    if (wordsTell(a, b) && a.nulls() == null && b.nulls() == null) {
      long[] x = a.words();
      long[] y = b.words();
      for (int i = 0; i < count; i++) {
        if (x[aRows[i]] != y[bRows[i]]) {
          different[i] = true;
          any = true;
        }
      }
      return any;
    }
    boolean bytesMayTell = a.kind().isBytes() && a.nulls() == null && b.nulls() == null;
    for (int i = 0; i < count; i++) {
      if (!(bytesMayTell && a.heap().sameBytes(a.code(aRows[i]), b.heap(), b.code(bRows[i])))
          && !Values.same(a, aRows[i], b, bRows[i])) {
        different[i] = true;
        any = true;
      }
    }
    return any;
  }

  private static boolean wordsTell(Vector a, Vector b) {
    return a.kind() == Kind.NUMERIC
        ? !a.isCoded() && !b.isCoded() && a.scale() == b.scale()
        : a.kind().isPlainWord();
  }
}
