package px.executor.operator;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import px.executor.expression.Condition;
import px.executor.expression.ExpressionCompiler;
import px.executor.expression.Projection;
import px.executor.operator.aggregate.HashAggregate;
import px.executor.operator.join.HashJoin;
import px.executor.operator.sort.Sort;
import px.executor.operator.window.Window;
import px.executor.rows.RowBuffer;
import px.executor.rows.Rows;
import px.executor.run.Exchanges;
import px.executor.run.Execution;
import px.executor.run.KeyFilter;
import px.executor.run.PerSegment;
import px.executor.run.Producer;
import px.executor.run.Sink;
import px.executor.run.Sinks;
import px.executor.vector.Batch;
import px.executor.vector.Selection;
import px.plan.Column;
import px.plan.Expr;
import px.plan.Plan;
import px.plan.Plans;
import px.plan.QueryPlan;

/**
 * Runs a query's slices in one process. A node runs by running its input into sinks of its own, so
 * a chain of nodes that hold nothing back is one loop on each segment's thread.
 */
public final class Operators implements AutoCloseable {
  private static final Batch ONE_EMPTY_ROW = Batch.of(List.of(), 1);

  private final Execution execution;
  private final Map<Integer, Plan> sharedPlans = new HashMap<>();
  private final Map<Integer, SharedRows> sharedRows = new HashMap<>();

  public Operators(Execution execution) {
    this.execution = execution;
    for (QueryPlan.Shared shared : execution.plan().query().shared()) {
      sharedPlans.put(shared.id(), shared.plan());
      sharedRows.put(
          shared.id(),
          new SharedRows(shared.plan(), sinks -> run(shared.plan(), List.of(), sinks), execution));
    }
  }

  @Override
  public void close() {
    sharedRows.values().forEach(SharedRows::close);
  }

  /**
   * Runs a plan to its end, on this thread and others. Rows that a filter rejects are not needed.
   */
  public void run(Plan plan, List<KeyFilter> filters, Sinks sinks) {
    execution.checkFailure();
    producer(plan, filters).run(execution.profile().counting(plan, sinks));
  }

  private Producer producer(Plan plan, List<KeyFilter> filters) {
    Function<Plan, Producer> input =
        child -> sinks -> run(child, KeyFilters.below(plan, child, filters), sinks);
    return switch (plan) {
      case Plan.Scan scan -> execution.services().tables().scan(scan, filters, execution);
      case Plan.ReplicaSql query -> execution.services().tables().query(query, execution);
      case Plan.Values values -> sinks -> evaluate(values).sendTo(sinks.of(0));
      case Plan.SharedScan scan -> shared(scan);
      case Plan.Filter filter ->
          through(input.apply(filter.input()), sink -> filtering(filter, sink));
      case Plan.Project project ->
          through(input.apply(project.input()), sink -> projecting(project, sink));
      case Plan.Generate generate ->
          through(input.apply(generate.input()), sink -> new Generate(generate, sink, execution));
      case Plan.Join join ->
          new HashJoin(join, probeSide(join, filters), input.apply(join.right()), execution);
      case Plan.Aggregate aggregate ->
          HashAggregate.of(aggregate, input.apply(aggregate.input()), execution);
      case Plan.Window window -> new Window(window, input.apply(window.input()), execution);
      case Plan.Sort sort -> new Sort(sort, input.apply(sort.input()), execution);
      case Plan.Limit limit when limit.count() == 0 -> _ -> skip(limit.input());
      case Plan.Limit limit -> new Limit(limit, input.apply(limit.input()), execution);
      case Plan.Append append -> sinks -> append(append, input, sinks);
      case Plan.Motion motion -> sinks -> receive(motion, filters, sinks);
    };
  }

  private Producer through(Producer input, UnaryOperator<Sink> step) {
    return sinks ->
        input.run(new PerSegment<>(execution, segment -> step.apply(sinks.of(segment)))::get);
  }

  private Sink filtering(Plan.Filter filter, Sink sink) {
    Condition condition =
        ExpressionCompiler.of(filter.outputs(), execution).condition(filter.condition());
    var selection = new Selection(Column.kinds(filter.outputs()));
    int[] rows = new int[Batch.CAPACITY];
    return batch -> {
      int count = condition.select(batch, rows);
      return count == 0
          || sink.accept(count == batch.size() ? batch : selection.of(batch, rows, count));
    };
  }

  private Sink projecting(Plan.Project project, Sink sink) {
    Projection projection =
        ExpressionCompiler.of(project.input().outputs(), execution)
            .projection(project.assignments().stream().map(Plan.Assignment::value).toList());
    return batch -> sink.accept(projection.apply(batch));
  }

  private Rows evaluate(Plan.Values values) {
    var rows = new RowBuffer(Column.kinds(values.outputs()));
    for (List<Expr> row : values.rows()) {
      rows.appendRow(
          ExpressionCompiler.of(List.of(), execution).projection(row).apply(ONE_EMPTY_ROW), 0);
    }
    return rows.take();
  }

  private HashJoin.Left probeSide(Plan.Join join, List<KeyFilter> fromAbove) {
    return new HashJoin.Left() {
      @Override
      public void run(List<KeyFilter> own, Sinks sinks) {
        List<KeyFilter> all = new ArrayList<>(own);
        all.addAll(KeyFilters.below(join, join.left(), fromAbove));
        Operators.this.run(join.left(), all, sinks);
      }

      @Override
      public void skip() {
        Operators.this.skip(join.left());
      }
    };
  }

  private void append(Plan.Append append, Function<Plan, Producer> input, Sinks sinks) {
    var wanted = new AtomicBoolean(true);
    UnaryOperator<Sink> noting =
        sink ->
            batch -> {
              if (!sink.accept(batch)) {
                wanted.set(false);
              }
              return wanted.get();
            };
    for (Plan branch : append.inputs()) {
      if (wanted.get()) {
        through(input.apply(branch), noting).run(sinks);
      } else {
        skip(branch);
      }
    }
  }

  private void receive(Plan.Motion motion, List<KeyFilter> filters, Sinks sinks) {
    Exchanges exchanges = execution.services().exchanges();
    exchanges.receive(motion, filters, execution).run(sinks);
    exchanges.abandon(motion);
  }

  private SharedRows shared(Plan.SharedScan scan) {
    return Objects.requireNonNull(sharedRows.get(scan.id()));
  }

  /** Other nodes may still need the motions below, whose senders must not wait for this one. */
  private void skip(Plan plan) {
    switch (plan) {
      case Plan.Motion motion -> execution.services().exchanges().abandon(motion);
      case Plan.SharedScan scan when receives(scan) -> shared(scan).compute();
      default -> Plans.inputs(plan).forEach(this::skip);
    }
  }

  private boolean receives(Plan plan) {
    return switch (plan) {
      case Plan.Motion _ -> true;
      case Plan.SharedScan scan -> receives(Objects.requireNonNull(sharedPlans.get(scan.id())));
      default -> Plans.inputs(plan).stream().anyMatch(this::receives);
    };
  }
}
