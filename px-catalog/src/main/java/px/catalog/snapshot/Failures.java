package px.catalog.snapshot;

import java.sql.SQLException;
import java.util.Objects;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import px.catalog.SqlState;
import px.catalog.Unsupported;

/**
 * Words a service connection's error for a client. The server's own text is only logged: a table
 * owner's code can put other tables' data in it.
 */
public final class Failures {
  private static final Logger log = LoggerFactory.getLogger(Failures.class);

  private Failures() {}

  static Unsupported of(String action, SQLException e) {
    return new Unsupported(describe(action, e));
  }

  public static String describe(String action, SQLException e) {
    log.debug("could not {}", action, e);
    String state = Objects.toString(e.getSQLState(), "");
    String cause =
        switch (state) {
          case "" -> "all of px's connections to it are in use";
          case SqlState.LOCK_NOT_AVAILABLE -> "a table is locked, or DDL is waiting for its lock";
          case SqlState.INSUFFICIENT_PRIVILEGE -> "a service role lacks a privilege";
          case SqlState.UNDEFINED_OBJECT -> "a table, a type or a collation was renamed or dropped";
          case SqlState.INVALID_AUTHORIZATION_SPECIFICATION, SqlState.INVALID_PASSWORD ->
              "a service role could not log in";
          case SqlState.TOO_MANY_CONNECTIONS -> "the server has too many connections";
          default ->
              (SqlState.isConnectionLost(state) ? "the connection failed, with " : "it raised ")
                  + "SQLSTATE "
                  + state;
        };
    return "could not %s: %s".formatted(action, cause);
  }
}
