package px.executor.replica;

import static java.util.stream.Collectors.joining;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import px.catalog.connect.Rows;
import px.catalog.connect.Sql;
import px.plan.SessionSettings;

/** Makes a service connection compute and print as the client's own would. Thread-safe. */
public final class ClientSettings {
  private static final String DATE_STYLE = "DateStyle";
  private static final String APPLY =
      "SELECT set_config(name, value, true) FROM (VALUES %s) s(name, value) WHERE current_setting(name) <> value"
          .formatted(
              SessionSettings.SETTABLE.stream()
                  .map(name -> "(%s, ?::text)".formatted(Sql.literal(name)))
                  .collect(joining(", ")));

  private final SessionSettings settings;
  private final Set<Connection> prepared =
      Collections.synchronizedSet(Collections.newSetFromMap(new IdentityHashMap<>()));

  public ClientSettings(SessionSettings settings) {
    this.settings = settings;
  }

  /**
   * Readies a connection, which is in a transaction for as long as it is the same object, and
   * returns the query to run there in place of one with so many columns.
   */
  public String prepare(Connection connection, String query, int columns) throws SQLException {
    String dateStyle = settings.get(DATE_STYLE);
    String iso = "ISO" + dateStyle.substring(dateStyle.indexOf(','));
    if (prepared.add(connection)) {
      String[] values =
          SessionSettings.SETTABLE.stream()
              .map(name -> name.equals(DATE_STYLE) ? iso : settings.get(name))
              .toArray(String[]::new);
      Rows.list(connection, APPLY, row -> row.getString(1), values);
    }
    if (dateStyle.equals(iso)) {
      return query;
    }
    // The driver hangs up when a statement ends under any style but ISO.
    return "SELECT * FROM (SELECT * FROM (%s) q OFFSET 0) q WHERE %s IS NOT NULL UNION ALL SELECT %s WHERE %s IS NULL"
        .formatted(
            query,
            setDateStyle(dateStyle),
            String.join(", ", Collections.nCopies(columns, "NULL")),
            setDateStyle(iso));
  }

  /** Says that the connection's transaction has ended. */
  void forget(Connection connection) {
    prepared.remove(connection);
  }

  private static String setDateStyle(String style) {
    return "(SELECT set_config('DateStyle', %s, true))".formatted(Sql.literal(style));
  }
}
