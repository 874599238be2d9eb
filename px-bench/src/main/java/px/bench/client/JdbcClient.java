package px.bench.client;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** A JDBC connection, to PostgreSQL, px or DuckDB. */
public record JdbcClient(Connection connection) implements Client {
  @Override
  public Answer run(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      long start = System.nanoTime();
      return read(statement.executeQuery(sql), statement, start);
    }
  }

  /** Runs a statement whose parameters are set. */
  public static Answer run(PreparedStatement statement) throws SQLException {
    long start = System.nanoTime();
    return read(statement.executeQuery(), statement, start);
  }

  public void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  /** The first column of each row. */
  public List<String> column(String sql) throws SQLException {
    return run(sql).rows().stream().map(List::getFirst).toList();
  }

  public String value(String sql) throws SQLException {
    return column(sql).getFirst();
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }

  private static Answer read(ResultSet result, Statement statement, long start)
      throws SQLException {
    ResultSetMetaData columns = result.getMetaData();
    int width = columns.getColumnCount();
    List<List<String>> rows = new ArrayList<>();
    while (result.next()) {
      List<String> row = new ArrayList<>(width);
      for (int i = 1; i <= width; i++) {
        row.add(Objects.toString(result.getString(i), ""));
      }
      rows.add(row);
    }
    double millis = (System.nanoTime() - start) / 1e6;
    Set<Integer> floats = new HashSet<>();
    for (int i = 0; i < width; i++) {
      if (Set.of(Types.DOUBLE, Types.REAL).contains(columns.getColumnType(i + 1))) {
        floats.add(i);
      }
    }
    List<String> notices = new ArrayList<>();
    for (SQLWarning notice = statement.getWarnings();
        notice != null;
        notice = notice.getNextWarning()) {
      notices.add(notice.getMessage());
    }
    return new Answer(rows, floats, millis, notices);
  }
}
