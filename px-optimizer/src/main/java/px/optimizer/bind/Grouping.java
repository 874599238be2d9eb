package px.optimizer.bind;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import px.catalog.Unsupported;
import px.plan.AggregateCall;
import px.plan.Column;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.Plan;
import px.plan.Type;

/**
 * The grouping of one SELECT. First {@link #lift} must see each expression that is computed from
 * the groups; then {@link #plan} makes them.
 */
final class Grouping {
  private final Binding binding;
  private final Block block;
  private final Plan input;
  private final Set<Column> inputs;
  private final List<TableScan> tables;
  private final List<Set<Expr>> sets;
  private final Map<Expr, Column> keys = new LinkedHashMap<>();

  /** Columns that are not keys, but have one value in a group because a primary key is. */
  private final Map<Column, Column> dependents = new LinkedHashMap<>();

  Grouping(Binding binding, Block block, Plan input, List<TableScan> tables, List<Set<Expr>> sets) {
    this.binding = binding;
    this.block = block;
    this.input = input;
    this.inputs = Set.copyOf(input.outputs());
    this.tables = tables;
    this.sets = sets;
    sets.forEach(set -> set.forEach(key -> keys.computeIfAbsent(key, this::keyColumn)));
  }

  private Column keyColumn(Expr key) {
    if (block.usesGenerated(key)) {
      throw new Unsupported("GROUP BY has a set-returning function");
    }
    if (sets.size() > 1 && ConstantFolder.isConstant(key)) {
      throw new Unsupported("a grouping set has a constant key");
    }
    return sets.size() == 1 && key instanceof Column column && inputs.contains(column)
        ? column
        : binding.columns.create(OutputNames.describe(key), key.type());
  }

  /** The expression over the groups' columns. */
  Expr lift(Expr expr) {
    Column key = keys.get(expr);
    if (key != null && !ConstantFolder.isConstant(expr)) {
      return key;
    }
    return switch (expr) {
      case Column column -> inputs.contains(column) ? dependent(column) : column;
      case Expr.Subquery(Expr.Subquery.Form form, Plan plan, Expr operand, Type type) ->
          new Expr.Subquery(form, Correlation.rewrite(plan, this::lift), lift(operand), type);
      default -> Exprs.mapChildren(expr, this::lift);
    };
  }

  private Column dependent(Column column) {
    for (Set<Expr> set : sets) {
      if (tables.stream().noneMatch(table -> table.isDetermined(column, set))) {
        throw new Unsupported(
            "px cannot see that column \"%s\" has one value in each group"
                .formatted(column.name()));
      }
    }
    return dependents.computeIfAbsent(column, binding.columns::copyOf);
  }

  /** The input of grouping sets is shared among them, which a {@code correlated} one cannot be. */
  Plan plan(boolean correlated) {
    Projection filters = Projection.extending(binding, input);
    Map<Aggregate, @Nullable Column> passes = new HashMap<>();
    block
        .aggregates
        .keySet()
        .forEach(call -> passes.put(call, call.projectFilter(filters, e -> e)));

    Projection rows = new Projection(binding, filters.plan());
    Map<Expr, Column> keyInputs = new LinkedHashMap<>();
    keys.forEach((key, column) -> keyInputs.put(key, projectKey(rows, key, column)));
    List<AggregateCall> calls = new ArrayList<>();
    block.aggregates.forEach(
        (call, output) -> calls.add(call.project(output, passes.get(call), rows, e -> e)));
    dependents.forEach((column, output) ->
        calls.add(AggregateCall.of(output, AggregateCall.Function.ANY_VALUE, rows.column(column))));
    if (sets.size() > 1) {
      if (correlated) {
        throw new Unsupported("a correlated subquery has grouping sets");
      }
      return new GroupingSetsPlan(binding, keys, block.groupings)
          .plan(rows.plan(), keyInputs, calls, sets);
    }
    Plan groups =
        new Plan.Aggregate(
            rows.plan(),
            List.copyOf(keys.values()),
            List.copyOf(calls),
            Plan.Aggregate.Step.SINGLE);
    Projection all = Projection.extending(binding, groups);
    block.groupings.values().forEach(column -> all.assign(column, Literals.int4(0)));
    return all.plan();
  }

  private Column projectKey(Projection rows, Expr key, Column column) {
    if (sets.size() > 1 || key.equals(column)) {
      return rows.column(key);
    }
    rows.assign(column, key);
    return column;
  }
}
