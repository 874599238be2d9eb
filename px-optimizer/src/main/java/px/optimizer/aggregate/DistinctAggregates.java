package px.optimizer.aggregate;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import px.optimizer.Planning;
import px.optimizer.analysis.Copier;
import px.optimizer.analysis.Projections;
import px.optimizer.analysis.TwoStages;
import px.optimizer.cost.Estimator;
import px.plan.AggregateCall;
import px.plan.Column;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.Plan;
import px.plan.Plans;

/**
 * {@code count(DISTINCT x) ... GROUP BY k} groups by {@code k, x} and then by {@code k}. Both steps
 * run in two stages, so every node works however few values {@code k} has. The other aggregates are
 * computed in the first step and merged in the second. Several distinct arguments each get a first
 * step of their own, over the same input.
 */
public final class DistinctAggregates {
  private static final int FEWEST_GROUPS_PER_NODE = 4;

  private final Planning planning;
  private final Plan.Aggregate aggregate;
  private final Projections arguments;
  private final Map<Column, List<AggregateCall>> byArgument = new LinkedHashMap<>();
  private final List<AggregateCall> plain = new ArrayList<>();

  private DistinctAggregates(Planning planning, Plan.Aggregate aggregate) {
    this.planning = planning;
    this.aggregate = aggregate;
    this.arguments = new Projections(planning.columns());
  }

  public static Plan apply(Plan root, Planning planning) {
    return Plans.rewrite(
        root,
        node ->
            node instanceof Plan.Aggregate a && qualifies(a)
                ? new DistinctAggregates(planning, a).rewrite()
                : node);
  }

  private static boolean qualifies(Plan.Aggregate aggregate) {
    return aggregate.calls().stream().anyMatch(AggregateCall::distinct)
        && aggregate.calls().stream()
            .allMatch(call ->
                TwoStages.canSplit(call)
                    || (call.function() != AggregateCall.Function.OTHER
                        && call.order().isEmpty()
                        && call.arguments().size() == 1));
  }

  private Plan rewrite() {
    for (AggregateCall call : aggregate.calls()) {
      (call.distinct()
              ? byArgument.computeIfAbsent(argumentOf(call), _ -> new ArrayList<>())
              : plain)
          .add(call);
    }
    Plan input = arguments.over(aggregate.input());
    List<AggregateCall> early =
        Plans.map(plain, call -> call.withOutput(planning.columns().copyOf(call.output())));
    List<Column> values = List.copyOf(byArgument.keySet());
    if (values.size() == 1) {
      return second(
          first(input, values.getFirst(), early), values, Plans.map(early, AggregateCall::output));
    }
    return paysForSeveral(input, values) ? several(input, values, early) : aggregate;
  }

  /**
   * Otherwise every row goes to its group's node, which is fine if they are spread and all differ.
   */
  private boolean paysForSeveral(Plan input, List<Column> values) {
    Estimator estimator = planning.estimator();
    double moved =
        values.stream().mapToDouble(value -> estimator.rows(first(input, value, List.of()))).sum()
            * planning.nodes();
    return estimator.rows(aggregate) < FEWEST_GROUPS_PER_NODE * planning.nodes()
        || moved < estimator.rows(input) / 2;
  }

  /** These functions skip NULLs, so a filter can make the argument NULL. */
  private Column argumentOf(AggregateCall call) {
    Column value = call.arguments().getFirst();
    Column filter = call.filter();
    return filter == null
        ? value
        : arguments.columnFor(Exprs.when(filter, value, Exprs.nullOf(value.type())));
  }

  private Plan.Aggregate first(Plan input, Column value, List<AggregateCall> calls) {
    List<Column> keys =
        Stream.concat(aggregate.keys().stream(), Stream.of(value)).distinct().toList();
    return new Plan.Aggregate(input, keys, calls, Plan.Aggregate.Step.SINGLE);
  }

  /** A union of first steps, each with NULLs in the columns of the others. */
  private Plan several(Plan input, List<Column> values, List<AggregateCall> early) {
    Plan shared = planning.reusable("distinct_input", input);
    List<Column> states = Plans.map(early, AggregateCall::output);
    List<Plan> branches = new ArrayList<>();
    for (Column value : values) {
      boolean leads = branches.isEmpty();
      Copier.Copy copy = planning.copy(first(shared, value, leads ? early : List.of()));
      List<Expr> row = new ArrayList<>(Plans.map(aggregate.keys(), copy::of));
      values.forEach(
          other -> row.add(other.equals(value) ? copy.of(value) : Exprs.nullOf(other.type())));
      states.forEach(state -> row.add(leads ? copy.of(state) : Exprs.nullOf(state.type())));
      branches.add(
          Projections.assigning(
              copy.plan(), Plans.map(row, e -> planning.columns().create("expr", e.type())), row));
    }
    List<Column> united = Plans.map(values, planning.columns()::copyOf);
    List<Column> outputs =
        Stream.of(aggregate.keys(), united, states).flatMap(List::stream).toList();
    return second(new Plan.Append(branches, outputs), united, states);
  }

  private Plan second(Plan input, List<Column> values, List<Column> states) {
    List<AggregateCall> calls = new ArrayList<>();
    List<List<AggregateCall>> distinct = List.copyOf(byArgument.values());
    for (int i = 0; i < values.size(); i++) {
      for (AggregateCall call : distinct.get(i)) {
        calls.add(AggregateCall.of(call.output(), call.function(), values.get(i)));
      }
    }
    for (int i = 0; i < states.size(); i++) {
      calls.add(plain.get(i).merging(states.get(i)));
    }
    return new Plan.Aggregate(input, aggregate.keys(), calls, aggregate.step());
  }
}
