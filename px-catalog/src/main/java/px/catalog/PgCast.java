package px.catalog;

/** A row of pg_cast; {@code function} is 0 unless the method is FUNCTION. */
public record PgCast(int source, int target, int function, Context context, Method method) {
  /** Where the cast applies unasked, from the most places to the fewest. */
  public enum Context {
    IMPLICIT,
    ASSIGNMENT,
    EXPLICIT
  }

  /** {@code castmethod}. */
  public enum Method {
    FUNCTION,
    BINARY,
    IN_OUT
  }
}
