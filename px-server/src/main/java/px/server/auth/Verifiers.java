package px.server.auth;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;
import px.catalog.connect.ConnectionPools;
import px.catalog.connect.Rows;

/** Reads what the primary stores of a role's password. */
@FunctionalInterface
public interface Verifiers {
  /**
   * The role's {@code rolpassword}; nothing if it has none, may not log in or has expired. It may
   * block, and throws if the primary cannot be asked.
   */
  Optional<String> of(String role);

  /** Reads them from pg_authid, over the coordinator's own connections to the primary. */
  static Verifiers in(ConnectionPools primary) {
    String sql =
        """
        SELECT rolpassword FROM pg_catalog.pg_authid
        WHERE rolname = ? AND rolcanlogin AND rolpassword IS NOT NULL
          AND coalesce(rolvaliduntil > now(), true)\
        """;
    return role -> {
      try (Connection connection = primary.connect()) {
        return Rows.list(connection, sql, row -> row.getString("rolpassword"), role).stream()
            .findFirst();
      } catch (SQLException e) {
        throw new IllegalStateException(e.getMessage(), e);
      }
    };
  }
}
