package px.executor.kernel;

import px.executor.vector.Vector;

/** Computes one call of a function over vectors, for one thread. */
@FunctionalInterface
public interface Kernel {
  /**
   * Fills a vector that has been reset. If the function is strict, no argument is NULL in any row.
   *
   * @throws Declined if some row needs PostgreSQL
   */
  void apply(Vector[] arguments, int count, Vector out);

  /**
   * Resets and fills the vector if it can be sure that no row fails, whatever words the NULL rows
   * hold, and tells whether it has. The caller marks the NULLs.
   */
  default boolean applyIfSafe(Vector[] arguments, int count, Vector out) {
    return false;
  }
}
