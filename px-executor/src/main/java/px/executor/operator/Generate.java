package px.executor.operator;

import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import px.catalog.SqlError;
import px.catalog.SqlState;
import px.executor.expression.ExpressionCompiler;
import px.executor.expression.Projection;
import px.executor.rows.SideBySide;
import px.executor.run.Execution;
import px.executor.run.Replica;
import px.executor.run.Sink;
import px.executor.vector.Batch;
import px.executor.vector.Selection;
import px.executor.vector.Vector;
import px.executor.vector.VectorBuilder;
import px.plan.Column;
import px.plan.Expr;
import px.plan.Plan;

/**
 * Pairs each row with those of a set-returning call. Integer series are counted here; PostgreSQL
 * does the rest.
 */
final class Generate implements Sink {
  private static final Set<String> INTEGER_SERIES =
      Set.of(
          "generate_series_int4",
          "generate_series_int8",
          "generate_series_step_int4",
          "generate_series_step_int8");

  private final Plan.Generate plan;
  private final Sink sink;
  private final Execution execution;
  private final Projection arguments;
  private final Selection inputs;
  private final List<VectorBuilder> added;
  private final int[] inputRows = new int[Batch.CAPACITY];
  private int pending;

  Generate(Plan.Generate plan, Sink sink, Execution execution) {
    List<Column> layout = plan.input().outputs();
    this.plan = plan;
    this.sink = sink;
    this.execution = execution;
    this.arguments = ExpressionCompiler.of(layout, execution).projection(plan.call().arguments());
    this.inputs = new Selection(Column.kinds(layout));
    this.added =
        Column.kinds(plan.outputs()).stream().skip(layout.size()).map(VectorBuilder::new).toList();
  }

  static boolean isNative(Expr.Call call) {
    return INTEGER_SERIES.contains(call.routine().source());
  }

  @Override
  public boolean accept(Batch batch) {
    Batch values = arguments.apply(batch);
    List<Vector> vectors = IntStream.range(0, values.width()).mapToObj(values::vector).toList();
    return (isNative(plan.call()) ? count(batch, vectors) : ask(batch, vectors)) && flush(batch);
  }

  private boolean count(Batch batch, List<Vector> bounds) {
    for (int row = 0; row < batch.size(); row++) {
      long length = seriesLength(bounds, row);
      long value = bounds.get(0).words()[row];
      for (long ordinal = 1; ordinal <= length; ordinal++) {
        added.getFirst().appendWord(value);
        value += step(bounds, row);
        if (!endRow(batch, row, ordinal)) {
          return false;
        }
      }
      if (length == 0 && !addNullsIfOuter(batch, row)) {
        return false;
      }
    }
    return true;
  }

  private static long step(List<Vector> bounds, int row) {
    return bounds.size() > 2 ? bounds.get(2).words()[row] : 1;
  }

  private static long seriesLength(List<Vector> bounds, int row) {
    if (bounds.stream().anyMatch(bound -> bound.isNull(row))) {
      return 0;
    }
    long step = step(bounds, row);
    if (step == 0) {
      throw new SqlError(SqlState.INVALID_PARAMETER_VALUE, "step size cannot equal zero");
    }
    long low = bounds.get(step > 0 ? 0 : 1).words()[row];
    long high = bounds.get(step > 0 ? 1 : 0).words()[row];
    long steps = Long.divideUnsigned(high - low, step > 0 ? step : -step);
    return low > high ? 0 : steps < 0 || steps == Long.MAX_VALUE ? Long.MAX_VALUE : steps + 1;
  }

  private boolean ask(Batch batch, List<Vector> values) {
    Replica.Generated generated =
        execution.services().replica().generate(plan, values, batch.size());
    int[] sources = generated.inputRows();
    int next = 0;
    for (int row = 0; row < batch.size(); row++) {
      int first = next;
      for (; next < sources.length && sources[next] == row; next++) {
        for (int i = 0; i < plan.results().size(); i++) {
          added.get(i).appendRow(generated.results().get(i), next);
        }
        if (!endRow(batch, row, next + 1L - first)) {
          return false;
        }
      }
      if (next == first && !addNullsIfOuter(batch, row)) {
        return false;
      }
    }
    return true;
  }

  private boolean addNullsIfOuter(Batch batch, int row) {
    if (!plan.outer()) {
      return true;
    }
    added.forEach(VectorBuilder::appendNull);
    return pair(batch, row);
  }

  private boolean endRow(Batch batch, int row, long ordinal) {
    if (plan.ordinality() != null) {
      added.getLast().appendWord(ordinal);
    }
    return pair(batch, row);
  }

  private boolean pair(Batch batch, int row) {
    inputRows[pending++] = row;
    return pending < Batch.CAPACITY || flush(batch);
  }

  private boolean flush(Batch batch) {
    execution.checkFailure();
    Batch results = Batch.of(added.stream().map(VectorBuilder::vector).toList(), pending);
    boolean wanted =
        pending == 0 || sink.accept(new SideBySide(inputs.of(batch, inputRows, pending), results));
    added.forEach(VectorBuilder::clear);
    pending = 0;
    return wanted;
  }
}
