package px.executor.replica;

import java.sql.SQLException;
import java.util.Objects;
import java.util.Set;
import px.catalog.SqlError;
import px.catalog.SqlState;
import px.catalog.Unsupported;
import px.catalog.snapshot.Failures;
import px.catalog.snapshot.ReplicaUnavailable;

/**
 * Turns a service connection's error into the query's. The server's own words never pass: a table
 * owner's code can put other tables' data in them.
 */
public final class ServerErrors {
  /** The classes of SQLSTATE that a function raises over its arguments. */
  private static final Set<String> EVALUATION = Set.of("0A", "20", "21", "22", "54", "XX");

  private ServerErrors() {}

  /**
   * An {@link SqlError} if the values are at fault, {@link ReplicaUnavailable} if the replica is,
   * and otherwise {@link Unsupported}.
   */
  public static RuntimeException of(SQLException e, boolean onPrimary) {
    String state = Objects.toString(e.getSQLState(), "");
    String reason = Failures.describe("run SQL on the " + (onPrimary ? "primary" : "replica"), e);
    if (state.equals(SqlState.INDETERMINATE_COLLATION)
        || (state.length() > 2 && EVALUATION.contains(state.substring(0, 2)))) {
      return new SqlError(state, message(state))
          .withHint("Run the query with /*+ NoPX() */ to see PostgreSQL's own message.");
    }
    boolean lost = SqlState.isConnectionLost(state) || isConflict(e);
    return lost && !onPrimary ? new ReplicaUnavailable(reason) : new Unsupported(reason);
  }

  /** Whether replay cancelled the statement, which may then succeed in a new transaction. */
  public static boolean isConflict(SQLException e) {
    return SqlState.SERIALIZATION_FAILURE.equals(e.getSQLState());
  }

  private static String message(String state) {
    return switch (state) {
      case SqlState.DIVISION_BY_ZERO -> "division by zero";
      case SqlState.NUMERIC_VALUE_OUT_OF_RANGE -> "numeric value out of range";
      case SqlState.DATETIME_FIELD_OVERFLOW -> "date/time field value out of range";
      case SqlState.INVALID_TEXT_REPRESENTATION -> "invalid input syntax";
      case SqlState.CARDINALITY_VIOLATION ->
          "more than one row returned by a subquery used as an expression";
      default -> "could not evaluate an expression of the query";
    };
  }
}
