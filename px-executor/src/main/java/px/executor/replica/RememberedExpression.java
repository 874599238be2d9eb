package px.executor.replica;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import px.executor.replica.Inputs.Row;
import px.executor.vector.Vector;
import px.executor.vector.VectorBuilder;
import px.plan.Expr;
import px.plan.Type;

/** An expression that PostgreSQL evaluates once for each distinct input, for one query. */
final class RememberedExpression {
  private static final long MOST_BYTES = 8 << 20;
  private static final int ENTRY_OVERHEAD = 120;

  private final Expr.Sql sql;
  private final List<Type> types;
  private final Statements statements;
  private final Map<Row, Answer> answers = new HashMap<>();
  private long bytes;

  private record Answer(Vector results, int row) {}

  RememberedExpression(Expr.Sql sql, Statements statements) {
    this.sql = sql;
    this.types = sql.arguments().stream().map(Expr::type).toList();
    this.statements = statements;
  }

  Vector evaluate(List<Vector> arguments, int count) {
    try (Inputs inputs = statements.inputs(types)) {
      return evaluate(inputs, arguments, count);
    }
  }

  private Vector evaluate(Inputs inputs, List<Vector> arguments, int count) {
    Distinct distinct = Distinct.of(inputs, arguments, count);
    List<Row> rows = distinct.rows();
    Answer[] found = new Answer[rows.size()];
    List<Integer> unknown = new ArrayList<>();
    for (int i = 0; i < found.length; i++) {
      Answer answer = recall(rows.get(i));
      if (answer == null) {
        unknown.add(i);
      } else {
        found[i] = answer;
      }
    }
    if (!unknown.isEmpty()) {
      Vector results = ask(inputs, unknown.stream().map(rows::get).toList());
      for (int i = 0; i < unknown.size(); i++) {
        found[unknown.get(i)] = new Answer(results, i);
      }
      remember(unknown.stream().map(rows::get).toList(), results);
    }
    var values = new VectorBuilder(sql.type().kind());
    for (Answer answer : found) {
      values.appendRow(answer.results, answer.row);
    }
    var out = new Vector(sql.type().kind(), count);
    out.gather(values.vector(), distinct.numbers(), count);
    return out;
  }

  private Vector ask(Inputs inputs, List<Row> rows) {
    var expression = new StringBuilder(sql.fragments().getFirst());
    for (int i = 0; i < types.size(); i++) {
      expression.append(inputs.column(i)).append(sql.fragments().get(i + 1));
    }
    // A scan of a function or of VALUES keeps the order of its rows.
    String query = "SELECT %s FROM %s OFFSET 0".formatted(expression, inputs.table(rows));
    return statements.run(query, List.of(sql.type()), true).columns().getFirst();
  }

  private synchronized @Nullable Answer recall(Row row) {
    return answers.get(row);
  }

  private synchronized void remember(List<Row> rows, Vector results) {
    if (bytes > MOST_BYTES) {
      answers.clear();
      bytes = 0;
    }
    bytes += results.retainedBytes();
    for (int i = 0; i < rows.size(); i++) {
      answers.put(rows.get(i), new Answer(results, i));
      bytes += rows.get(i).length() + ENTRY_OVERHEAD;
    }
  }
}
