package px.executor.kernel;

/**
 * A kernel has met a value that it leaves to PostgreSQL, which then computes that row: an unusual
 * spelling, or an extreme on which releases differ. So a kernel never has to guess.
 */
public final class Declined extends RuntimeException {
  private static final long serialVersionUID = 1L;

  Declined() {
    super(null, null, false, false);
  }

  static void unless(boolean ordinary) {
    if (!ordinary) {
      throw new Declined();
    }
  }
}
