package px.server.expression;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import px.catalog.SqlError;
import px.executor.run.Replica;
import px.executor.vector.Constants;
import px.executor.vector.Vector;
import px.executor.vector.VectorBuilder;
import px.plan.AggregateCall;
import px.plan.Collation;
import px.plan.Expr;
import px.plan.Plan;
import px.plan.SessionSettings;
import px.plan.Type;
import px.server.testing.Sql;
import px.server.testing.TestCluster;
import px.server.testing.Unchecked;
import px.server.testing.Vectors;

/** A session on the primary that gives expected values, and serves the engine as its replica. */
final class Oracle implements Replica, AutoCloseable {
  /** Starts the outcome of a row that fails; its SQLSTATE follows. */
  static final String ERROR = "!error ";

  private final Connection connection;

  Oracle() {
    TestCluster cluster = TestCluster.servers();
    connection =
        Unchecked.get(() ->
            TestCluster.connect(cluster.primary("postgres"), Map.of("binaryTransfer", "false")));
    execute("SET TimeZone = UTC");
  }

  Connection connection() {
    return connection;
  }

  void execute(String sql) {
    Unchecked.run(() -> Sql.execute(connection, sql));
  }

  List<String> rows(String sql) {
    return Unchecked.get(() -> Sql.rows(connection, sql));
  }

  SessionSettings settings() {
    return new SessionSettings(
        SessionSettings.NAMES.stream()
            .collect(
                Collectors.toMap(
                    name -> name,
                    name -> rows("SELECT current_setting('" + name + "')").getFirst())));
  }

  static String cast(String sql, Type type) {
    Collation collation = type.collation();
    return "(%s::%s%s)"
        .formatted(sql, type.sqlName(), collation == null ? "" : " COLLATE " + collation.sqlName());
  }

  /** What an expression over {@code c0}, {@code c1}... prints in each row, or its error. */
  List<@Nullable String> outcomes(
      String sql, List<Type> types, List<List<@Nullable String>> columns) {
    String parameters =
        IntStream.range(0, types.size())
            .mapToObj(i -> "c" + i + " " + types.get(i).sqlName())
            .collect(Collectors.joining(", "));
    execute(
        """
        DROP FUNCTION IF EXISTS pg_temp.outcome;
        CREATE FUNCTION pg_temp.outcome(%s) RETURNS text LANGUAGE plpgsql AS $body$
        BEGIN
          RETURN (SELECT CASE WHEN v IS NOT NULL THEN concat(v) END FROM (SELECT %s OFFSET 0) s (v));
        EXCEPTION WHEN OTHERS THEN RETURN '%s' || SQLSTATE;
        END $body$;
        SET plan_cache_mode = force_generic_plan\
        """
            .formatted(parameters, sql, ERROR));
    String arguments =
        IntStream.range(0, types.size())
            .mapToObj(i -> cast("c" + i, types.get(i)))
            .collect(Collectors.joining(", "));
    return select("pg_temp.outcome(" + arguments + ")", columns);
  }

  /** The text of an expression over the text columns {@code c0}, {@code c1}... */
  List<@Nullable String> select(String expression, List<List<@Nullable String>> columns) {
    List<String> names = IntStream.range(0, columns.size()).mapToObj(i -> "c" + i).toList();
    String sql =
        "SELECT %s FROM unnest(%s) AS t (%s)"
            .formatted(
                expression,
                names.stream().map(_ -> "?::text[]").collect(Collectors.joining(", ")),
                String.join(", ", names));
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < columns.size(); i++) {
        statement.setArray(i + 1, connection.createArrayOf("text", columns.get(i).toArray()));
      }
      List<@Nullable String> values = new ArrayList<>();
      for (ResultSet result = statement.executeQuery(); result.next(); ) {
        values.add(result.getString(1));
      }
      return values;
    } catch (SQLException e) {
      throw new SqlError(e.getSQLState(), e.getMessage() + " in " + sql);
    }
  }

  @Override
  public Vector evaluate(Expr.Sql sql, List<Vector> arguments, int count) {
    var text = new StringBuilder(sql.fragments().getFirst());
    List<List<@Nullable String>> columns = new ArrayList<>();
    for (int i = 0; i < arguments.size(); i++) {
      Type type = sql.arguments().get(i).type();
      Vector vector = arguments.get(i);
      text.append(cast("c" + i, type)).append(sql.fragments().get(i + 1));
      columns.add(
          IntStream.range(0, count)
              .<@Nullable String>mapToObj(row -> Vectors.text(type, vector, row))
              .toList());
    }
    var results = new VectorBuilder(sql.type().kind());
    select(text.toString(), columns).forEach(value -> Constants.append(sql.type(), value, results));
    return results.build();
  }

  @Override
  public long[] ranks(Type type, Vector values, int count) {
    throw new AssertionError("expressions need no ranks");
  }

  @Override
  public Vector aggregate(
      AggregateCall call, List<Vector> inputs, int[] groups, int count, int groupCount) {
    throw new AssertionError("expressions need no aggregates");
  }

  @Override
  public Generated generate(Plan.Generate generate, List<Vector> arguments, int count) {
    throw new AssertionError("expressions return no sets");
  }

  @Override
  public void close() {
    Unchecked.run(connection::close);
  }
}
