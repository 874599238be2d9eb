package px.optimizer.join;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import px.optimizer.Planning;
import px.optimizer.aggregate.DependentKeys;
import px.optimizer.analysis.Failures;
import px.optimizer.analysis.Projections;
import px.optimizer.analysis.Subqueries;
import px.optimizer.analysis.TwoStages;
import px.plan.AggregateCall;
import px.plan.Column;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.JoinKind;
import px.plan.Kind;
import px.plan.Plan;
import px.plan.Plans;

/**
 * A join that only looks up what describes each group, such as the customer's name and address
 * beside the sum of that customer's orders, is done once for each group. The grouping then has no
 * need to carry those columns, and a top-N above reads them only for its rows.
 */
public final class JoinAfterGrouping {
  /** A join that keeps fewer of the rows than this share is worth doing first. */
  private static final double LEAST_KEPT = 0.8;

  private final Planning planning;
  private final Plan.Aggregate aggregate;
  private final Plan.Join join;
  private final Map<Column, Expr> definitions;
  private final boolean onLeft;
  private final Plan grouped;
  private final Plan lookedUp;
  private final Projections arguments;
  private final Set<Column> keys = new LinkedHashSet<>();
  private final List<AggregateCall> calls = new ArrayList<>();

  /** The aggregate's outputs, where they come from another column above the join. */
  private final Map<Column, Expr> results = new HashMap<>();

  private JoinAfterGrouping(
      Planning planning, Plan.Aggregate aggregate, Plan.Join join, boolean onLeft) {
    this.planning = planning;
    this.aggregate = aggregate;
    this.join = join;
    this.definitions =
        aggregate.input() instanceof Plan.Project project
            ? Projections.definitions(project)
            : Map.of();
    this.onLeft = onLeft;
    this.grouped = onLeft ? join.left() : join.right();
    this.lookedUp = onLeft ? join.right() : join.left();
    this.arguments = new Projections(planning.columns());
  }

  public static Plan apply(Plan root, Planning planning) {
    return Plans.rewrite(
        root,
        node -> node instanceof Plan.Aggregate aggregate ? rewrite(aggregate, planning) : node);
  }

  private static Plan rewrite(Plan.Aggregate aggregate, Planning planning) {
    Plan source =
        aggregate.input() instanceof Plan.Project project ? project.input() : aggregate.input();
    if (!(source instanceof Plan.Join join)
        || aggregate.keys().isEmpty()
        || !TwoStages.canSplit(aggregate.calls())) {
      return aggregate;
    }
    return new JoinAfterGrouping(planning, aggregate, join, true)
        .lift()
        .or(() -> new JoinAfterGrouping(planning, aggregate, join, false).lift())
        .orElse(aggregate);
  }

  private Optional<Plan> lift() {
    if (!isLookup()
        || !aggregate.keys().stream().allMatch(this::moveKey)
        || !aggregate.calls().stream().allMatch(this::moveCall)) {
      return Optional.empty();
    }
    Plan input = arguments.over(grouped);
    List<Column> joinedBy = Subqueries.readBy(join);
    joinedBy.retainAll(grouped.outputs());
    if (!joinedBy.stream().allMatch(column -> column.type().hasOneForm())
        || !DependentKeys.determined(input, keys, planning.facts()).containsAll(joinedBy)) {
      return Optional.empty();
    }
    keys.addAll(joinedBy);
    Plan groups =
        DependentKeys.reduce(
            new Plan.Aggregate(input, List.copyOf(keys), calls, aggregate.step()), planning);
    groups =
        groups instanceof Plan.Project project
            ? Plans.mapInputs(project, this::liftFurther)
            : liftFurther(groups);
    var joined =
        (Plan.Join)
            Plans.withInputs(join, onLeft ? List.of(groups, lookedUp) : List.of(lookedUp, groups));
    List<Column> outputs = aggregate.outputs();
    return Optional.of(
        Projections.assigning(
            OrderJoins.buildingSmaller(joined, planning.estimator()),
            outputs,
            Plans.map(outputs, column -> results.getOrDefault(column, column))));
  }

  private Plan liftFurther(Plan plan) {
    return plan instanceof Plan.Aggregate lower ? rewrite(lower, planning) : plan;
  }

  private boolean isLookup() {
    return (join.kind() == JoinKind.INNER
            || join.kind() == (onLeft ? JoinKind.LEFT : JoinKind.RIGHT))
        && planning.facts().matchesOnce(join, lookedUp)
        && planning.estimator().rows(join) >= LEAST_KEPT * planning.estimator().rows(grouped);
  }

  /** Tells whether the grouped side alone can make the same groups. */
  private boolean moveKey(Column key) {
    Expr value = valueOf(key);
    if (isOfGroupedSide(value)) {
      results.put(key, arguments.columnFor(value));
      keys.add(arguments.columnFor(value));
      return true;
    }
    for (Plan.JoinKey pair : join.keys()) {
      if (join.kind() == JoinKind.INNER && value.equals(onLeft ? pair.right() : pair.left())) {
        results.put(key, value);
        keys.add(onLeft ? pair.left() : pair.right());
        return true;
      }
    }
    return false;
  }

  private boolean moveCall(AggregateCall call) {
    if (call.inputs().stream().map(this::valueOf).allMatch(this::isOfGroupedSide)) {
      calls.add(
          TwoStages.reading(call, call.output(), column -> arguments.columnFor(valueOf(column))));
      return join.kind() != JoinKind.INNER || !canOverflow(call);
    }
    Expr value = valueOf(call.inputs().getFirst());
    results.put(call.output(), value);
    return call.function() == AggregateCall.Function.ANY_VALUE
        && call.filter() == null
        && Exprs.usesOnly(value, lookedUp.outputs());
  }

  private static boolean canOverflow(AggregateCall call) {
    Kind kind = call.output().type().kind();
    return call.function() == AggregateCall.Function.SUM
        && (kind.isFloat() || kind == Kind.INTERVAL);
  }

  /** It is then computed for rows without a partner too. */
  private boolean isOfGroupedSide(Expr value) {
    return Exprs.usesOnly(value, grouped.outputs()) && !Failures.canFail(value);
  }

  private Expr valueOf(Column column) {
    return definitions.getOrDefault(column, column);
  }
}
