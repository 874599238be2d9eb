package px.catalog;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import px.catalog.connect.Rows;
import px.catalog.connect.Sql;

/** Reads functions, operators and casts. */
final class RoutineQueries {
  private static final String FUNCTIONS =
      """
      SELECT p.oid, nspname, proname, prokind, lanname, provolatile, proisstrict, proretset, prorettype,
             CASE WHEN lanname = 'internal' THEN prosrc ELSE '' END AS source,
             ARRAY(SELECT unnest(proargtypes)) AS inputs, proallargtypes, proargmodes::text[], proargnames,
             ARRAY(SELECT d FROM generate_series(1, coalesce(cardinality(proallargtypes), pronargs)) i,
                                 pg_get_function_arg_default(p.oid, i) d
                   WHERE pronargdefaults > 0 AND d IS NOT NULL ORDER BY i) AS defaults,
             provariadic
      FROM pg_proc p JOIN pg_namespace n ON n.oid = pronamespace JOIN pg_language l ON l.oid = prolang
      WHERE %s ORDER BY p.oid
      """;

  private static final String OPERATORS =
      """
      SELECT o.oid, nspname, oprname, oprleft, oprright, oprresult, oprcode::oid, oprnegate,
             families, strategies
      FROM pg_operator o JOIN pg_namespace n ON n.oid = oprnamespace,
           LATERAL (SELECT array_agg(amopfamily ORDER BY amopfamily) AS families,
                           array_agg(amopstrategy::int ORDER BY amopfamily) AS strategies
                    FROM pg_amop WHERE amopopr = o.oid AND amopmethod = 403) btree
      WHERE %s ORDER BY o.oid
      """;

  private static final List<PgOperator.Strategy> STRATEGIES = List.of(PgOperator.Strategy.values());

  private RoutineQueries() {}

  static Optional<PgFunction> function(Connection connection, int oid) throws SQLException {
    return Rows.list(
            connection,
            FUNCTIONS.formatted("p.oid = ?"),
            RoutineQueries::readFunction,
            Sql.oid(oid))
        .stream()
        .findFirst();
  }

  static List<PgFunction> functions(Connection connection, String name) throws SQLException {
    return Rows.list(
        connection, FUNCTIONS.formatted("proname = ?"), RoutineQueries::readFunction, name);
  }

  static Optional<PgOperator> operator(Connection connection, int oid) throws SQLException {
    return Rows.list(
            connection,
            OPERATORS.formatted("o.oid = ?"),
            RoutineQueries::readOperator,
            Sql.oid(oid))
        .stream()
        .findFirst();
  }

  static List<PgOperator> operators(Connection connection, String name) throws SQLException {
    return Rows.list(
        connection, OPERATORS.formatted("oprname = ?"), RoutineQueries::readOperator, name);
  }

  /** All casts, by source and target. */
  static Map<List<Integer>, PgCast> casts(Connection connection) throws SQLException {
    return Rows.list(
            connection,
            "SELECT castsource, casttarget, castfunc, castcontext, castmethod FROM pg_cast",
            row ->
                new PgCast(
                    Rows.oid(row, "castsource"),
                    Rows.oid(row, "casttarget"),
                    Rows.oid(row, "castfunc"),
                    Rows.decode(row, "castcontext", "iae", PgCast.Context.values()),
                    Rows.decode(row, "castmethod", "fbi", PgCast.Method.values())))
        .stream()
        .collect(
            Collectors.toUnmodifiableMap(
                cast -> List.of(cast.source(), cast.target()), cast -> cast));
  }

  private static PgFunction readFunction(ResultSet row) throws SQLException {
    List<String> modes = Rows.strings(row, "proargmodes");
    List<String> names = Rows.strings(row, "proargnames");
    List<Integer> allTypes = Rows.integers(row, "proallargtypes");
    List<String> inputNames = new ArrayList<>(modes.isEmpty() ? names : List.of());
    List<PgFunction.Output> outputs = new ArrayList<>();
    for (int i = 0; i < modes.size(); i++) {
      if ("ibv".contains(modes.get(i)) && !names.isEmpty()) {
        inputNames.add(names.get(i));
      }
      if ("obt".contains(modes.get(i))) {
        outputs.add(new PgFunction.Output(names.isEmpty() ? "" : names.get(i), allTypes.get(i)));
      }
    }
    return new PgFunction(
        Rows.oid(row, "oid"),
        row.getString("nspname"),
        row.getString("proname"),
        Rows.decode(row, "prokind", "fawp", PgFunction.Kind.values()),
        row.getString("lanname"),
        row.getString("source"),
        Rows.decode(row, "provolatile", "isv", PgFunction.Volatility.values()),
        row.getBoolean("proisstrict"),
        row.getBoolean("proretset"),
        Rows.oid(row, "prorettype"),
        Rows.integers(row, "inputs"),
        List.copyOf(inputNames),
        Rows.strings(row, "defaults"),
        Rows.oid(row, "provariadic"),
        List.copyOf(outputs));
  }

  private static PgOperator readOperator(ResultSet row) throws SQLException {
    List<Integer> families = Rows.integers(row, "families");
    List<Integer> strategies = Rows.integers(row, "strategies");
    List<PgOperator.Membership> btree =
        IntStream.range(0, families.size())
            .mapToObj(i ->
                new PgOperator.Membership(families.get(i), STRATEGIES.get(strategies.get(i) - 1)))
            .toList();
    return new PgOperator(
        Rows.oid(row, "oid"),
        row.getString("nspname"),
        row.getString("oprname"),
        Rows.oid(row, "oprleft"),
        Rows.oid(row, "oprright"),
        Rows.oid(row, "oprresult"),
        Rows.oid(row, "oprcode"),
        Rows.oid(row, "oprnegate"),
        btree);
  }
}
