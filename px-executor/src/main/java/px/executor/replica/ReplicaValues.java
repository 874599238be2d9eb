package px.executor.replica;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import px.catalog.connect.Sql;
import px.executor.replica.Inputs.Row;
import px.executor.run.Replica;
import px.executor.vector.Vector;
import px.plan.AggregateCall;
import px.plan.Collation;
import px.plan.Column;
import px.plan.Expr;
import px.plan.Plan;
import px.plan.Type;

/** Sends the engine's values to PostgreSQL as literals, and reads the answers back. */
public final class ReplicaValues implements Replica, AutoCloseable {
  private final Statements statements;
  private final KnownOrders orders;
  private final int database;
  private final Map<Expr.Sql, RememberedExpression> expressions = new ConcurrentHashMap<>();

  ReplicaValues(Statements statements, KnownOrders orders, int database) {
    this.statements = statements;
    this.orders = orders;
    this.database = database;
  }

  @Override
  public Vector evaluate(Expr.Sql sql, List<Vector> arguments, int count) {
    return expressions
        .computeIfAbsent(sql, _ -> new RememberedExpression(sql, statements))
        .evaluate(arguments, count);
  }

  @Override
  public long[] ranks(Type type, Vector values, int count) {
    try (Inputs inputs = statements.inputs(List.of(type))) {
      return ranks(inputs, type, values, count);
    }
  }

  private long[] ranks(Inputs inputs, Type type, Vector values, int count) {
    Distinct distinct = Distinct.of(inputs, List.of(values), count);
    List<Row> rows = distinct.rows();
    if (rows.size() <= 1) {
      return new long[count];
    }
    boolean isText = type.kind().isText();
    Function<List<Row>, long[]> server = some -> askRanks(inputs, some, !isText);
    long[] ranks;
    if (isText && rows.size() <= Collation.MOST_REMEMBERED) {
      Map<Row, Integer> known = orders.ranks(database, type, new HashSet<>(rows), server);
      ranks = rows.stream().mapToLong(row -> Objects.requireNonNull(known.get(row))).toArray();
    } else {
      ranks = server.apply(rows);
    }
    return Arrays.stream(distinct.numbers()).mapToLong(number -> ranks[number]).toArray();
  }

  private long[] askRanks(Inputs inputs, List<Row> rows, boolean underSettings) {
    String query =
        "SELECT v.n, dense_rank() OVER (ORDER BY %s) FROM %s"
            .formatted(inputs.column(0), inputs.table(rows));
    List<Vector> answer =
        statements.run(query, List.of(Type.INT4, Type.INT4), underSettings).columns();
    long[] ranks = new long[rows.size()];
    for (int i = 0; i < ranks.length; i++) {
      ranks[(int) answer.get(0).words()[i] - 1] = answer.get(1).words()[i];
    }
    return ranks;
  }

  @Override
  public Vector aggregate(
      AggregateCall call, List<Vector> inputs, int[] groups, int count, int groupCount) {
    return new RareAggregate(call, statements).compute(inputs, groups, count, groupCount);
  }

  @Override
  public Generated generate(Plan.Generate generate, List<Vector> arguments, int count) {
    try (Inputs inputs =
        statements.inputs(generate.call().arguments().stream().map(Expr::type).toList())) {
      return generate(inputs, generate, arguments, count);
    }
  }

  private Generated generate(
      Inputs inputs, Plan.Generate generate, List<Vector> arguments, int count) {
    Expr.Call call = generate.call();
    List<Row> rows =
        IntStream.range(0, count).mapToObj(row -> inputs.kept(inputs.row(arguments, row))).toList();
    List<Type> types = new ArrayList<>(List.of(Type.INT4));
    generate.results().stream().map(Column::type).forEach(types::add);
    String passed =
        IntStream.range(0, arguments.size())
            .mapToObj(i ->
                (call.routine().variadicArray() && i == arguments.size() - 1 ? "VARIADIC " : "")
                    + inputs.column(i))
            .collect(joining(", "));
    String function = Sql.qualified("pg_catalog", call.routine().name()) + "(" + passed + ")";
    // In a select list the function's rows stream, and an array's composite elements stay whole.
    String query =
        generate.results().size() == 1
                && generate.results().getFirst().type().oid() == call.type().oid()
            ? "SELECT v.n, %s FROM %s".formatted(function, inputs.table(rows))
            : "SELECT v.n, f.* FROM %s, LATERAL %s f".formatted(inputs.table(rows), function);
    Statements.Result result = statements.run(query, types, true);
    long[] numbers = result.columns().getFirst().words();
    return new Generated(
        IntStream.range(0, result.size()).map(row -> (int) numbers[row] - 1).toArray(),
        result.columns().subList(1, types.size()));
  }

  /** Stops any running statement, from any thread. */
  @Override
  public void close() {
    statements.close();
  }
}
