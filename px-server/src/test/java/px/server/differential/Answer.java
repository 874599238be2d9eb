package px.server.differential;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PSQLException;
import px.server.testing.Sql;

/**
 * All that a client learns from one query: columns and rows as text, or an error.
 *
 * @param error the SQLSTATE and the message; empty after success
 * @param fallbacks px's reasons for staying on the primary
 */
record Answer(
    List<String> columns,
    Set<Integer> floatColumns,
    List<List<@Nullable String>> rows,
    String error,
    List<String> fallbacks) {

  private static final int SHOWN_ROWS = 3;

  static Answer of(Connection connection, String sql) throws SQLException {
    try (Statement statement = Sql.statement(connection)) {
      try (ResultSet result = statement.executeQuery(sql)) {
        ResultSetMetaData description = result.getMetaData();
        var columns = new ArrayList<String>();
        var floats = new HashSet<Integer>();
        for (int i = 0; i < description.getColumnCount(); i++) {
          columns.add(description.getColumnLabel(i + 1));
        }
        List<String> fallbacks = Sql.infos(statement);
        List<List<@Nullable String>> rows = Sql.cells(result);
        for (int i = 0; i < columns.size(); i++) {
          if (looksFloat(rows, i) && isFloat(description.getColumnType(i + 1))) {
            floats.add(i);
          }
        }
        return new Answer(columns, floats, rows, "", fallbacks);
      } catch (PSQLException e) {
        if (e.getServerErrorMessage() == null) {
          throw new SQLException("the connection broke during: " + sql, e);
        }
        String error = e.getSQLState() + " " + e.getServerErrorMessage().getMessage();
        return new Answer(List.of(), Set.of(), List.of(), error, Sql.infos(statement));
      }
    }
  }

  /** Asking for the type of some columns makes the driver query the catalog: ask only if needed. */
  private static boolean looksFloat(List<List<@Nullable String>> rows, int column) {
    return rows.stream()
        .map(row -> row.get(column))
        .allMatch(text -> text == null || text.matches("[-+.e0-9]+|NaN|-?Infinity"));
  }

  private static boolean isFloat(int type) {
    return type == Types.DOUBLE || type == Types.REAL;
  }

  boolean failed() {
    return !error.isEmpty();
  }

  /** How px's answer differs from this one, the primary's. */
  Optional<String> differenceOf(Answer px, Query query) {
    if (!error.equals(px.error)) {
      return Optional.of("primary: " + outcome() + "\npx:      " + px.outcome());
    }
    if (!columns.equals(px.columns)) {
      return Optional.of("primary: columns " + columns + "\npx:      columns " + px.columns);
    }
    if (same(rows, px.rows, query.tolerance())) {
      return Optional.empty();
    }
    Comparator<List<@Nullable String>> order = canonicalOrder(query.tolerance());
    List<List<@Nullable String>> expected = rows.stream().sorted(order).toList();
    List<List<@Nullable String>> actual = px.rows.stream().sorted(order).toList();
    if (!same(expected, actual, query.tolerance())) {
      String what = "primary: " + outcome() + ", px: " + px.outcome() + "; sorted, of " + columns;
      return Optional.of(what + firstDifferences(expected, actual, query.tolerance()));
    }
    return query.ordered()
        ? Optional.of("same rows, other order" + firstDifferences(rows, px.rows, query.tolerance()))
        : Optional.empty();
  }

  private String outcome() {
    return failed() ? "ERROR " + error : rows.size() + " rows";
  }

  /** Columns that may differ a little decide last, so that the same rows pair up. */
  private Comparator<List<@Nullable String>> canonicalOrder(double tolerance) {
    Comparator<List<@Nullable String>> exact = (_, _) -> 0;
    Comparator<List<@Nullable String>> loose = (_, _) -> 0;
    for (int i = 0; i < columns.size(); i++) {
      int column = i;
      if (tolerance > 0 && floatColumns.contains(column)) {
        loose =
            loose.thenComparing(
                row -> row.get(column),
                Comparator.nullsLast(Comparator.comparing(Double::valueOf)));
      } else {
        exact =
            exact.thenComparing(row -> row.get(column), Comparator.nullsLast(String::compareTo));
      }
    }
    return exact.thenComparing(loose);
  }

  private boolean same(
      List<List<@Nullable String>> expected,
      List<List<@Nullable String>> actual,
      double tolerance) {
    return expected.size() == actual.size()
        && firstDifferences(expected, actual, tolerance).isEmpty();
  }

  private String firstDifferences(
      List<List<@Nullable String>> expected,
      List<List<@Nullable String>> actual,
      double tolerance) {
    var text = new StringBuilder();
    int shown = 0;
    for (int i = 0; i < Math.max(expected.size(), actual.size()) && shown < SHOWN_ROWS; i++) {
      boolean inBoth = i < expected.size() && i < actual.size();
      if (!inBoth || !sameRow(expected.get(i), actual.get(i), tolerance)) {
        text.append(
            "\nrow %d primary: %s".formatted(i + 1, i < expected.size() ? expected.get(i) : "-"));
        text.append(
            "\nrow %d px:      %s".formatted(i + 1, i < actual.size() ? actual.get(i) : "-"));
        shown++;
      }
    }
    return text.toString();
  }

  private boolean sameRow(
      List<@Nullable String> expected, List<@Nullable String> actual, double tolerance) {
    for (int i = 0; i < expected.size(); i++) {
      String left = expected.get(i);
      String right = actual.get(i);
      if (left == null || right == null) {
        if (left != null || right != null) {
          return false;
        }
      } else if (!left.equals(right)
          && !(floatColumns.contains(i) && near(left, right, tolerance))) {
        return false;
      }
    }
    return true;
  }

  private static boolean near(String left, String right, double tolerance) {
    double a = Double.parseDouble(left);
    double b = Double.parseDouble(right);
    return Double.isFinite(a) && Math.abs(a - b) < tolerance * Math.max(1, Math.abs(a));
  }
}
