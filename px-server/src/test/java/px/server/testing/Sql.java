package px.server.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.PSQLWarning;

/** Statements over JDBC, and assertions about the route that they take. */
public final class Sql {
  /** Sends every query that can run as PX there, and reports each that cannot. */
  public static final String FORCE_PX =
      "SET polar_enable_px = on; SET polar_px_min_pg_plan_cost = 0;"
          + " SET polar_px_optimizer_trace_fallback = on";

  private static final String TRACE = "SET polar_px_optimizer_trace_fallback = on";

  private Sql() {}

  public static void execute(Connection connection, String sql) throws SQLException {
    try (Statement statement = statement(connection)) {
      statement.execute(sql);
    }
  }

  /** The rows, each with its values between bars, as {@code psql -At} prints them. */
  public static List<String> rows(Connection connection, String sql) throws SQLException {
    try (Statement statement = statement(connection)) {
      return lines(statement.executeQuery(sql));
    }
  }

  /** The only row. */
  public static String value(Connection connection, String sql) throws SQLException {
    List<String> rows = rows(connection, sql);
    assertThat(rows).as(sql).hasSize(1);
    return rows.getFirst();
  }

  /** The text of {@code EXPLAIN (COSTS OFF)}. */
  public static String plan(Connection connection, String sql) throws SQLException {
    return String.join("\n", rows(connection, "EXPLAIN (COSTS OFF) " + sql));
  }

  public static boolean isPxPlan(String plan) {
    return plan.contains("Optimizer: PolarDB PX Optimizer");
  }

  /** The {@link #rows} of a query that must run as PX. Turns fallback tracing on. */
  public static List<String> rowsAsPx(Connection connection, String sql) throws SQLException {
    execute(connection, TRACE);
    try (Statement statement = statement(connection)) {
      List<String> rows = lines(statement.executeQuery(sql));
      assertThat(infos(statement)).as("fallbacks of %s", sql).isEmpty();
      assertThat(plan(connection, sql)).matches(Sql::isPxPlan, "a PX plan");
      return rows;
    }
  }

  /** Runs a query that must stay on the primary, and returns why. Turns fallback tracing on. */
  public static String fallbackReason(Connection connection, String sql) throws SQLException {
    execute(connection, TRACE);
    try (Statement statement = statement(connection)) {
      statement.execute(sql);
      assertThat(infos(statement)).as("fallbacks of %s", sql).isNotEmpty();
      return String.join("\n", infos(statement));
    }
  }

  /** The INFO messages of a statement's last execution, each with its detail. */
  public static List<String> infos(Statement statement) throws SQLException {
    var infos = new ArrayList<String>();
    for (SQLWarning w = statement.getWarnings(); w != null; w = w.getNextWarning()) {
      if (w instanceof PSQLWarning warning
          && "INFO".equals(warning.getServerErrorMessage().getSeverity())) {
        String detail = warning.getServerErrorMessage().getDetail();
        infos.add(warning.getMessage() + (detail == null ? "" : " " + detail));
      }
    }
    return infos;
  }

  /** A statement that sends its text unchanged. */
  public static Statement statement(Connection connection) throws SQLException {
    Statement statement = connection.createStatement();
    statement.setEscapeProcessing(false);
    return statement;
  }

  public static List<List<@Nullable String>> cells(ResultSet result) throws SQLException {
    var rows = new ArrayList<List<@Nullable String>>();
    int columns = result.getMetaData().getColumnCount();
    while (result.next()) {
      var row = new ArrayList<@Nullable String>(columns);
      for (int column = 1; column <= columns; column++) {
        row.add(result.getString(column));
      }
      rows.add(row);
    }
    return rows;
  }

  public static List<String> lines(ResultSet result) throws SQLException {
    return cells(result).stream()
        .map(row -> row.stream().map(v -> Objects.toString(v, "")).collect(Collectors.joining("|")))
        .toList();
  }

  /** Whether the plan has one replica run the query whole. */
  public static boolean isWholeQuery(String plan) {
    return plan.matches("(?s)PX Coordinator[^\\n]*\\n[^\\n]*Replica SQL.*")
        && !plan.contains("Partial Seq Scan on");
  }
}
