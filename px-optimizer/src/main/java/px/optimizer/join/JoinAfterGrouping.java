package px.optimizer.join;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import px.optimizer.Planning;
import px.optimizer.aggregate.DependentKeys;
import px.optimizer.analysis.Failures;
import px.optimizer.analysis.Projections;
import px.optimizer.analysis.Subqueries;
import px.optimizer.analysis.TwoStages;
import px.optimizer.cost.Estimator;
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

  /** A join from further down is raised unless that gives it many more rows. */
  private static final double MOST_GROUPS_PER_ROW = 2;

  private final Planning planning;
  private final Plan.Aggregate aggregate;
  private final Lookup lookup;
  private final Plan.Join join;
  private final Map<Column, Expr> definitions;
  private final Plan grouped;
  private final Plan lookedUp;
  private final Projections arguments;
  private final Set<Column> keys = new LinkedHashSet<>();
  private final List<AggregateCall> calls = new ArrayList<>();

  /** The aggregate's outputs, where they come from another column above the join. */
  private final Map<Column, Expr> results = new HashMap<>();

  private JoinAfterGrouping(Planning planning, Plan.Aggregate aggregate, Lookup lookup) {
    this.planning = planning;
    this.aggregate = aggregate;
    this.lookup = lookup;
    this.join = lookup.join();
    this.definitions =
        aggregate.input() instanceof Plan.Project project
            ? Projections.definitions(project)
            : Map.of();
    this.grouped = lookup.rows();
    this.lookedUp = lookup.partners();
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
    Predicate<Lookup> worthRaising =
        lookup -> new JoinAfterGrouping(planning, aggregate, lookup).isWorthRaising();
    return Stream.concat(
            Lookup.bothWays(join).stream(), Lookup.raisedAbove(join, worthRaising).stream())
        .flatMap(lookup -> new JoinAfterGrouping(planning, aggregate, lookup).lift().stream())
        .findFirst()
        .orElse(aggregate);
  }

  /** The joins were ordered by their rows alone, not by the columns that those rows carry along. */
  private boolean isWorthRaising() {
    Estimator estimator = planning.estimator();
    return planning.environment().hints().leading().isEmpty()
        && aggregate.calls().stream().anyMatch(this::describes)
        && isLookup()
        && estimator.rows(aggregate) <= MOST_GROUPS_PER_ROW * estimator.rows(join);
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
    List<Column> outputs = aggregate.outputs();
    return Optional.of(
        Projections.assigning(
            OrderJoins.buildingSmaller(lookup.of(groups), planning.estimator()),
            outputs,
            Plans.map(outputs, column -> results.getOrDefault(column, column))));
  }

  private Plan liftFurther(Plan plan) {
    return plan instanceof Plan.Aggregate lower ? rewrite(lower, planning) : plan;
  }

  private boolean isLookup() {
    return (join.kind() == JoinKind.INNER
            || join.kind() == (lookup.rowsOnLeft() ? JoinKind.LEFT : JoinKind.RIGHT))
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
    boolean onLeft = lookup.rowsOnLeft();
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
      calls.add(call.with(call.output(), column -> arguments.columnFor(valueOf(column))));
      return join.kind() != JoinKind.INNER || !canOverflow(call);
    }
    results.put(call.output(), valueOf(call.inputs().getFirst()));
    return describes(call);
  }

  /** Whether the call only picks a value of the looked-up side. */
  private boolean describes(AggregateCall call) {
    return call.function() == AggregateCall.Function.ANY_VALUE
        && call.filter() == null
        && Exprs.usesOnly(valueOf(call.inputs().getFirst()), lookedUp.outputs());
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
