package px.catalog.connect;

import java.sql.Array;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/** Runs small queries on a service connection. */
public final class Rows {
  private Rows() {}

  /** Makes a value of the current row. */
  public interface Mapper<T> {
    T map(ResultSet row) throws SQLException;
  }

  /**
   * Runs one or more statements in one round trip and maps the rows of the last that returns any.
   * Parameters are sent as text of unknown type.
   */
  public static <T> List<T> list(
      Connection connection, String sql, Mapper<T> mapper, String... parameters)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < parameters.length; i++) {
        statement.setObject(i + 1, parameters[i], java.sql.Types.OTHER);
      }
      ResultSet last = null;
      for (boolean rows = statement.execute();
          rows || statement.getUpdateCount() != -1;
          rows = statement.getMoreResults(Statement.KEEP_CURRENT_RESULT)) {
        last = rows ? statement.getResultSet() : last;
      }
      List<T> values = new ArrayList<>();
      while (last != null && last.next()) {
        values.add(mapper.map(last));
      }
      return List.copyOf(values);
    }
  }

  /** Like {@link #list}, for a query that always returns one row. */
  public static <T> T one(Connection connection, String sql, Mapper<T> mapper, String... parameters)
      throws SQLException {
    return list(connection, sql, mapper, parameters).getFirst();
  }

  /** Reads an oid column; 0 for NULL. */
  public static int oid(ResultSet row, String column) throws SQLException {
    return (int) row.getLong(column);
  }

  /** Reads an array of oids or integers; empty for NULL. */
  public static List<Integer> integers(ResultSet row, String column) throws SQLException {
    return elements(row, column).map(value -> ((Number) value).intValue()).toList();
  }

  /** Reads an array of floats; empty for NULL. */
  public static List<Double> doubles(ResultSet row, String column) throws SQLException {
    return elements(row, column).map(value -> ((Number) value).doubleValue()).toList();
  }

  /** Reads an array of text without NULL elements; empty for NULL. */
  public static List<String> strings(ResultSet row, String column) throws SQLException {
    return elements(row, column).map(Object::toString).toList();
  }

  /** Reads a {@code "char"} column; 0 when it is empty. */
  public static char code(ResultSet row, String column) throws SQLException {
    String text = row.getString(column);
    return text == null || text.isEmpty() ? 0 : text.charAt(0);
  }

  /** The constant whose place matches that of the column's letter in {@code codes}. */
  public static <T> T decode(ResultSet row, String column, String codes, T[] constants)
      throws SQLException {
    return constants[codes.indexOf(code(row, column))];
  }

  private static Stream<Object> elements(ResultSet row, String column) throws SQLException {
    Array array = row.getArray(column);
    return array == null ? Stream.empty() : Arrays.stream((Object[]) array.getArray());
  }
}
