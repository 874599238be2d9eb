package px.executor.replica;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import px.catalog.connect.Sql;
import px.executor.replica.Inputs.Row;
import px.executor.vector.Vector;
import px.executor.vector.VectorBuilder;
import px.plan.AggregateCall;
import px.plan.Column;
import px.plan.Routine;
import px.plan.SortKey;
import px.plan.Type;

/** An aggregate that the engine lacks: PostgreSQL gets the rows of some whole groups at a time. */
final class RareAggregate {
  private static final int CHARACTERS_PER_STATEMENT = 2 << 20;

  private final AggregateCall call;
  private final List<Column> columns;
  private final Statements statements;

  /** The call's inputs, the row's group, and whether the row is real. */
  private final Inputs inputs;

  RareAggregate(AggregateCall call, Statements statements) {
    this.call = call;
    this.columns = call.inputs();
    this.statements = statements;
    this.inputs =
        statements.inputs(
            Stream.concat(columns.stream().map(Column::type), Stream.of(Type.INT4, Type.BOOL))
                .toList());
  }

  Vector compute(List<Vector> values, int[] groups, int count, int groupCount) {
    // Chains each group's rows in their order, which an aggregate without ORDER BY then keeps.
    int[] first = new int[groupCount];
    int[] next = new int[count];
    Arrays.fill(first, -1);
    for (int row = count - 1; row >= 0; row--) {
      next[row] = first[groups[row]];
      first[groups[row]] = row;
    }
    var results = new VectorBuilder(call.output().type().kind());
    List<Row> rows = new ArrayList<>();
    long characters = 0;
    for (int group = 0; group < groupCount; group++) {
      if (first[group] < 0) {
        rows.add(tag(new Row(new String[0]), group, false));
      }
      for (int row = first[group]; row >= 0; row = next[row]) {
        rows.add(tag(inputs.kept(inputs.row(values, row)), group, true));
        characters += rows.getLast().length();
      }
      if (characters > CHARACTERS_PER_STATEMENT || inputs.areMany() || group == groupCount - 1) {
        Statements.Result result = statements.run(query(rows), List.of(call.output().type()), true);
        results.append(result.columns().getFirst(), result.size());
        rows.clear();
        inputs.close();
        characters = 0;
      }
    }
    return results.vector();
  }

  private Row tag(Row row, int group, boolean real) {
    @Nullable String[] values = Arrays.copyOf(row.values(), columns.size() + 2);
    values[columns.size()] = Integer.toString(group);
    values[columns.size() + 1] = real ? "t" : "f";
    return new Row(values);
  }

  private String query(List<Row> rows) {
    String real = inputs.column(columns.size() + 1);
    String group = inputs.column(columns.size());
    Column filter = call.filter();
    return "SELECT %s FILTER (WHERE %s) FROM %s GROUP BY %s ORDER BY %4$s"
        .formatted(
            invocation(),
            filter == null ? real : real + " AND " + sql(filter),
            inputs.table(rows),
            group);
  }

  private String invocation() {
    String order = call.order().stream().map(this::sql).collect(joining(", "));
    if (call.withinGroup()) {
      return "%s(%s) WITHIN GROUP (ORDER BY %s)"
          .formatted(
              name(),
              call.directArguments().stream().map(Inputs::literal).collect(joining(", ")),
              order);
    }
    String arguments = call.arguments().stream().map(this::sql).collect(joining(", "));
    return "%s(%s%s%s)"
        .formatted(
            name(),
            call.distinct() ? "DISTINCT " : "",
            arguments.isEmpty() ? "*" : arguments,
            order.isEmpty() ? "" : " ORDER BY " + order);
  }

  private String name() {
    Routine routine = call.routine();
    String name =
        switch (call.function()) {
          case COUNT -> "count";
          case SUM -> "sum";
          case MIN -> "min";
          case MAX -> "max";
          case OTHER -> Objects.requireNonNull(routine).name();
          case SUM_OF_COUNTS, ANY_VALUE, MOMENTS ->
              throw new IllegalArgumentException("only the engine computes " + call);
        };
    return Sql.qualified("pg_catalog", name);
  }

  private String sql(Column column) {
    return inputs.column(columns.indexOf(column));
  }

  private String sql(SortKey key) {
    return key.sql(sql(key.column()));
  }
}
