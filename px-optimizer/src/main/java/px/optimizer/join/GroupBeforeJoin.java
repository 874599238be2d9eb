package px.optimizer.join;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import px.optimizer.Planning;
import px.optimizer.analysis.Failures;
import px.optimizer.analysis.Nulls;
import px.optimizer.analysis.Projections;
import px.optimizer.analysis.Subqueries;
import px.optimizer.analysis.TwoStages;
import px.optimizer.cost.Costs;
import px.optimizer.cost.Estimator;
import px.plan.AggregateCall;
import px.plan.Column;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.Plan;
import px.plan.Plans;

/**
 * When the sums and counts above a join all read one side, that side can be grouped first, by the
 * columns that the join and the grouping need of it. Rows that agree on those meet the same
 * partners and end in the same groups, so their partial result can stand for them. The first
 * grouping is partial and needs no motion.
 */
public final class GroupBeforeJoin {
  private static final double FEWEST_ROWS = 50_000;
  private static final double LEAST_REDUCTION = 3;
  private static final double MOST_COST = 0.8;

  private final Planning planning;
  private final Plan.Aggregate aggregate;
  private final Plan.Project between;
  private final Plan.Join join;
  private final Map<Column, Expr> definitions;
  private final Lookup lookup;
  private final Plan side;
  private final List<Column> own;
  private final boolean padded;

  private GroupBeforeJoin(
      Planning planning, Plan.Aggregate aggregate, Plan.Project between, boolean onLeft) {
    this.planning = planning;
    this.aggregate = aggregate;
    this.between = between;
    this.join = (Plan.Join) between.input();
    this.definitions = Projections.definitions(between);
    this.lookup = new Lookup(join, onLeft);
    this.side = lookup.rows();
    this.own = side.outputs();
    this.padded = onLeft ? join.kind().keepsUnmatchedRight() : join.kind().keepsUnmatchedLeft();
  }

  public static Plan apply(Plan root, Planning planning) {
    return Plans.rewrite(
        root,
        node -> node instanceof Plan.Aggregate aggregate ? rewrite(aggregate, planning) : node);
  }

  private static Plan.Aggregate rewrite(Plan.Aggregate aggregate, Planning planning) {
    Plan input = aggregate.input();
    Plan source = input instanceof Plan.Project project ? project.input() : input;
    if (!(source instanceof Plan.Join join)
        || !join.kind().outputsLeft()
        || !join.kind().outputsRight()
        || join.mark() != null
        || !TwoStages.canSplit(aggregate.calls())
        || planning.estimator().rows(join) < FEWEST_ROWS) {
      return aggregate;
    }
    Plan.Project between =
        input instanceof Plan.Project project ? project : Plans.select(join, join.outputs());
    return new GroupBeforeJoin(planning, aggregate, between, true)
        .push()
        .or(() -> new GroupBeforeJoin(planning, aggregate, between, false).push())
        .orElse(aggregate);
  }

  private Optional<Plan.Aggregate> push() {
    List<AggregateCall> pushed = aggregate.calls().stream().filter(this::canPush).toList();
    List<AggregateCall> staying =
        aggregate.calls().stream().filter(call -> !pushed.contains(call)).toList();
    if (!staying.stream().allMatch(GroupBeforeJoin::ignoresRepeats)) {
      return Optional.empty();
    }
    Set<Column> above = new LinkedHashSet<>(aggregate.keys());
    staying.forEach(call -> above.addAll(call.inputs()));
    List<Column> keys = keysFor(above);
    if (keys.isEmpty()) {
      return Optional.empty();
    }
    Projections arguments = new Projections(planning.columns());
    List<AggregateCall> early = Plans.map(pushed, call -> early(call, arguments));
    Plan.Aggregate partial =
        new Plan.Aggregate(arguments.over(side), keys, early, Plan.Aggregate.Step.PARTIAL);
    if (!pays(partial)) {
      return Optional.empty();
    }
    Plan.Join joined = lookup.of(rewrite(partial, planning));
    List<Plan.Assignment> assignments = new ArrayList<>(between.assignments());
    assignments.removeIf(assignment -> !above.contains(assignment.column()));
    List<AggregateCall> calls = new ArrayList<>(staying);
    for (int i = 0; i < pushed.size(); i++) {
      assignments.add(state(early.get(i)));
      calls.add(pushed.get(i).merging(assignments.getLast().column()));
    }
    Plan input =
        new Plan.Project(OrderJoins.buildingSmaller(joined, planning.estimator()), assignments);
    return Optional.of(new Plan.Aggregate(input, aggregate.keys(), calls, aggregate.step()));
  }

  /** Arguments are then computed for rows without a partner too, and not for padding. */
  private boolean canPush(AggregateCall call) {
    return call.inputs().stream()
        .map(this::valueOf)
        .allMatch(value ->
            Exprs.usesOnly(value, own)
                && !Failures.canFail(value)
                && (!padded || Nulls.propagates(value, own)));
  }

  private static boolean ignoresRepeats(AggregateCall call) {
    return switch (call.function()) {
      case MIN, MAX, ANY_VALUE -> true;
      case COUNT, SUM_OF_COUNTS, SUM, MOMENTS, OTHER -> false;
    };
  }

  /** None if grouping by some needed column would merge values that can be told apart. */
  private List<Column> keysFor(Set<Column> above) {
    Set<Column> keys = new LinkedHashSet<>(Subqueries.readBy(join));
    above.forEach(column -> Exprs.collectColumns(valueOf(column), keys));
    keys.retainAll(own);
    return keys.stream().allMatch(key -> key.type().hasOneForm()) ? List.copyOf(keys) : List.of();
  }

  private boolean pays(Plan.Aggregate partial) {
    Estimator estimator = planning.estimator();
    double rows = estimator.rows(side);
    double reduction = rows / estimator.rows(partial);
    double joined = estimator.rows(join);
    double other = estimator.rows(lookup.partners());
    double groups = estimator.rows(aggregate);
    double before = joining(rows, other, joined) + Costs.grouping(aggregate, joined, groups);
    double fewer = Math.max(joined / reduction, padded ? other : 1);
    double after =
        Costs.grouping(partial, rows, rows / reduction / planning.nodes())
            + joining(rows / reduction, other, fewer)
            + Costs.grouping(aggregate, fewer, groups);
    return reduction >= LEAST_REDUCTION && after < before * MOST_COST;
  }

  private double joining(double rows, double other, double joined) {
    return Costs.join(!join.keys().isEmpty(), Math.max(rows, other), Math.min(rows, other), joined);
  }

  private AggregateCall early(AggregateCall call, Projections arguments) {
    return call.with(
        planning.columns().copyOf(call.output()), column -> arguments.columnFor(valueOf(column)));
  }

  /** A padded row counts as one row. */
  private Plan.Assignment state(AggregateCall early) {
    Column state = early.output();
    return padded && early.inputs().isEmpty()
        ? new Plan.Assignment(
            planning.columns().copyOf(state),
            new Expr.Coalesce(List.of(state, Exprs.bigint(1)), state.type()))
        : new Plan.Assignment(state, state);
  }

  private Expr valueOf(Column column) {
    return definitions.getOrDefault(column, column);
  }
}
