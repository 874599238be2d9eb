package px.optimizer.decorrelate;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import px.optimizer.Planning;
import px.optimizer.analysis.Copier;
import px.optimizer.analysis.Ordering;
import px.optimizer.analysis.Projections;
import px.optimizer.analysis.Subqueries;
import px.plan.AggregateCall;
import px.plan.Column;
import px.plan.Comparison;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.JoinKind;
import px.plan.Plan;
import px.plan.Plans;
import px.plan.Type;

/**
 * Decorrelates any dependent join. The right side is computed once for each distinct combination of
 * the outer values that it uses, their <em>domain</em>, and joined back by those values. The domain
 * is carried down the right side until nothing below needs it.
 *
 * <p>Values that are equal yet differ, such as 1.0 and 1.00, may give different results, so their
 * text is the key and the value rides along.
 */
final class DomainPushdown {
  private final Planning planning;
  private final Set<Column> outer;
  private final List<Column> keys;
  private final List<Column> riders;
  private final Plan source;

  /** A plan that carries the domain, and its column for each key and rider. */
  private record Carrying(Plan plan, Map<Column, Column> domain) {
    Column of(Column column) {
      return Objects.requireNonNull(domain.get(column));
    }

    Carrying with(Plan other) {
      return new Carrying(other, domain);
    }
  }

  private DomainPushdown(
      Planning planning, Set<Column> outer, List<Column> keys, List<Column> riders, Plan source) {
    this.planning = planning;
    this.outer = outer;
    this.keys = keys;
    this.riders = riders;
    this.source = source;
  }

  static Plan join(Planning planning, Plan.Join join) {
    return join(planning, join, pushdown -> pushdown.push(join.right()));
  }

  /**
   * Adds to each left row the calls' results over its rows of the input, or NULLs if it has none.
   */
  static Plan joinGroups(Planning planning, Plan left, Plan input, List<AggregateCall> calls) {
    Plan.Join join = Plans.join(JoinKind.LEFT, left, input, Exprs.TRUE);
    return join(
        planning, join, pushdown -> pushdown.grouped(pushdown.push(input), List.of(), calls));
  }

  private static Plan join(
      Planning planning, Plan.Join join, Function<DomainPushdown, Carrying> rightSide) {
    Set<Column> outer = Subqueries.outerColumns(join.right());
    outer.retainAll(join.left().outputs());
    Projections texts = new Projections(planning.columns());
    List<Column> keys = new ArrayList<>();
    List<Column> riders = new ArrayList<>();
    for (Column column : outer) {
      if (column.type().hasOneForm()) {
        keys.add(column);
      } else {
        keys.add(texts.columnFor(new Expr.Convert(column, Type.TEXT)));
        if (column.type().kind().isFloat()) {
          // Under a low extra_float_digits, different floats print alike.
          keys.add(texts.columnFor(new Expr.Relabel(column, column.type())));
        }
        riders.add(column);
      }
    }
    Plan left = texts.over(join.left());
    if (Subqueries.outerColumns(left).isEmpty()) {
      left = planning.reusable("outer_rows", left);
    }
    Carrying right = rightSide.apply(new DomainPushdown(planning, outer, keys, riders, left));
    Expr same =
        Exprs.and(
            Plans.map(keys, key -> new Expr.Compare(Comparison.NOT_DISTINCT, key, right.of(key))));
    return new Plan.Join(
        join.kind(), left, right.plan(), List.of(), Exprs.and(same, join.condition()), join.mark());
  }

  private Carrying domain() {
    Copier.Copy copy = planning.copy(source);
    Map<Column, Column> columns = new HashMap<>();
    Iterables.concat(keys, riders).forEach(column -> columns.put(column, copy.of(column)));
    return grouped(new Carrying(copy.plan(), columns), List.of(), List.of());
  }

  private Carrying push(Plan plan) {
    if (!isCorrelated(plan)) {
      Carrying domain = domain();
      return domain.with(Plans.join(JoinKind.INNER, plan, domain.plan(), Exprs.TRUE));
    }
    return switch (plan) {
      case Plan.Filter _, Plan.Generate _ -> above(plan, push(Plans.inputs(plan).getFirst()));
      case Plan.Project project -> {
        Carrying projected = above(plan, push(project.input()));
        yield projected.with(
            Projections.passing((Plan.Project) projected.plan(), carried(projected)));
      }
      case Plan.Sort sort -> push(sort.input());
      case Plan.Window window -> perKey(window, new Ordering(window.input(), List.of()));
      case Plan.Limit limit -> perKey(limit, Ordering.of(limit.input()));
      case Plan.Aggregate aggregate -> aggregate(aggregate);
      case Plan.Join join -> pushJoin(join);
      case Plan.Append append -> append(append.inputs(), append.outputs());
      case Plan.Values values ->
          append(Plans.map(values.rows(), row -> row(row, values.outputs())), values.outputs());
      case Plan.Scan _, Plan.SharedScan _, Plan.ReplicaSql _, Plan.Motion _ ->
          throw new IllegalArgumentException(
              plan.getClass().getSimpleName() + " cannot be correlated");
    };
  }

  private Carrying above(Plan operator, Carrying input) {
    Plan bound = Plans.mapExpressions(operator, expr -> Exprs.substitute(expr, input.domain()));
    return input.with(Plans.withInputs(bound, List.of(input.plan())));
  }

  private Carrying perKey(Plan operator, Ordering input) {
    Carrying pushed = push(input.plan());
    return pushed.with(
        PerKey.apply(
            operator,
            pushed.plan(),
            Plans.map(keys, pushed::of),
            input.keys(),
            planning.columns()));
  }

  private Carrying aggregate(Plan.Aggregate aggregate) {
    Carrying input = push(aggregate.input());
    if (!aggregate.keys().isEmpty()) {
      return grouped(input, aggregate.keys(), aggregate.calls());
    }
    EmptyGroups empty = new EmptyGroups(aggregate.calls(), planning.columns());
    Carrying groups = grouped(input, List.of(), empty.calls());
    Carrying all = domain();
    return all.with(
        empty.restore(Plans.join(JoinKind.LEFT, all.plan(), groups.plan(), same(all, groups))));
  }

  private Carrying grouped(Carrying input, List<Column> ownKeys, List<AggregateCall> ownCalls) {
    Map<Column, Column> domain = new HashMap<>(input.domain());
    List<AggregateCall> calls = new ArrayList<>(ownCalls);
    for (Column rider : riders) {
      Column output = planning.columns().copyOf(rider);
      calls.add(AggregateCall.of(output, AggregateCall.Function.ANY_VALUE, input.of(rider)));
      domain.put(rider, output);
    }
    List<Column> groupKeys = Stream.concat(keys.stream().map(input::of), ownKeys.stream()).toList();
    return new Carrying(
        new Plan.Aggregate(input.plan(), groupKeys, calls, Plan.Aggregate.Step.SINGLE), domain);
  }

  private Carrying pushJoin(Plan.Join join) {
    if (join.kind() != JoinKind.FULL && !isCorrelated(join.right())) {
      Carrying left = push(join.left());
      return left.with(
          rejoin(
              join, left.plan(), join.right(), Exprs.substitute(join.condition(), left.domain())));
    }
    Carrying right = push(join.right());
    Expr condition = Exprs.substitute(join.condition(), right.domain());
    if (join.kind() == JoinKind.INNER && !isCorrelated(join.left())) {
      return right.with(rejoin(join, join.left(), right.plan(), condition));
    }
    Carrying left = push(join.left());
    Plan joined = rejoin(join, left.plan(), right.plan(), Exprs.and(same(left, right), condition));
    if (join.kind() != JoinKind.FULL) {
      return left.with(joined);
    }
    Projections either = new Projections(planning.columns());
    Map<Column, Column> domain = new HashMap<>();
    for (Column column : Iterables.concat(keys, riders)) {
      domain.put(
          column,
          either.columnFor(
              new Expr.Coalesce(List.of(left.of(column), right.of(column)), column.type())));
    }
    return new Carrying(either.over(joined), domain);
  }

  private static Plan rejoin(Plan.Join join, Plan left, Plan right, Expr condition) {
    return new Plan.Join(join.kind(), left, right, join.keys(), condition, join.mark());
  }

  private Plan row(List<Expr> values, List<Column> outputs) {
    Plan unit = new Plan.Values(List.of(List.of()), List.of());
    return Projections.assigning(unit, Plans.map(outputs, planning.columns()::copyOf), values);
  }

  private Carrying append(List<Plan> inputs, List<Column> ownOutputs) {
    List<Plan> pushed = new ArrayList<>();
    for (Plan input : inputs) {
      Carrying carrying = push(input);
      pushed.add(Plans.select(carrying.plan(), Plans.concat(input.outputs(), carried(carrying))));
    }
    List<Column> outputs = new ArrayList<>(ownOutputs);
    Map<Column, Column> domain = new HashMap<>();
    for (Column column : Iterables.concat(keys, riders)) {
      outputs.add(planning.columns().copyOf(column));
      domain.put(column, outputs.getLast());
    }
    return new Carrying(new Plan.Append(pushed, outputs), domain);
  }

  private List<Column> carried(Carrying plan) {
    return Stream.concat(keys.stream(), riders.stream()).map(plan::of).toList();
  }

  private Expr same(Carrying first, Carrying second) {
    return Exprs.and(
        Plans.map(
            keys, key -> new Expr.Compare(Comparison.NOT_DISTINCT, first.of(key), second.of(key))));
  }

  private boolean isCorrelated(Plan plan) {
    return !Collections.disjoint(Subqueries.outerColumns(plan), outer);
  }
}
