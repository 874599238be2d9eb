package px.plan.value;

import px.catalog.SqlError;
import px.catalog.SqlState;

/** The errors of computing values, in PostgreSQL's words. */
public final class Errors {

  private Errors() {}

  public static SqlError divisionByZero() {
    return new SqlError(SqlState.DIVISION_BY_ZERO, "division by zero");
  }

  public static SqlError outOfRange(String message) {
    return new SqlError(SqlState.NUMERIC_VALUE_OUT_OF_RANGE, message);
  }

  public static SqlError floatOverflow() {
    return outOfRange("value out of range: overflow");
  }

  public static SqlError outOfMemory() {
    return new SqlError(SqlState.OUT_OF_MEMORY, "out of memory")
        .withDetail("The values of an expression are too long for PX.")
        .withHint("Run the query with /*+ NoPX() */.");
  }

  public static SqlError negativeRoot() {
    return new SqlError(
        SqlState.INVALID_ARGUMENT_FOR_POWER_FUNCTION,
        "cannot take square root of a negative number");
  }

  /** For a date, a timestamp or an interval. */
  public static SqlError timeOutOfRange(String typeName) {
    return new SqlError(SqlState.DATETIME_FIELD_OVERFLOW, typeName + " out of range");
  }
}
