package px.server.schedule;

import px.catalog.SqlError;

/**
 * The query raised an error before its first row. The primary should run it, and write the error in
 * its own words, or the rows if its plan never meets the value at fault.
 */
public final class EvaluationFailed extends RuntimeException {
  private static final long serialVersionUID = 1L;

  EvaluationFailed(SqlError error) {
    super(error.getMessage(), null, false, false);
  }
}
