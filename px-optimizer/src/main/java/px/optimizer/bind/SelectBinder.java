package px.optimizer.bind;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import px.catalog.Unsupported;
import px.parser.tree.Expression;
import px.parser.tree.Query;
import px.plan.Column;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.Plan;
import px.plan.SortKey;
import px.plan.WindowCall;

/** Binds one SELECT block, and stacks its operators in the order in which SQL applies them. */
final class SelectBinder {
  private final Binding binding;
  private final Query query;
  private final Query.Select select;
  private final Scope outer;
  private final From from;
  private final Block block;
  private final ExpressionBinder binder;
  private UnaryOperator<Expr> lift = expr -> expr;
  private boolean grouped;

  SelectBinder(Binding binding, Query query, Query.Select select, Scope outer, From from) {
    this.binding = binding;
    this.query = query;
    this.select = select;
    this.outer = outer;
    this.from = from;
    this.block = new Block(binding, select.windows(), from.order().keys());
    this.binder = new ExpressionBinder(binding, outer.inner(from.sources()), block);
  }

  /** {@code outerReferences} is what {@code outer} had counted before FROM was bound. */
  Result bind(int outerReferences) {
    SelectList list = new SelectList(binder, select.targets());
    Expr where = condition(new ExpressionBinder(binding, binder.scope(), null), select.where());
    Expr having = condition(binder, select.having());
    List<Order> order =
        query.orderBy().stream()
            .map(item -> Order.of(binder, item, list.sortKey(item.expression())))
            .toList();
    List<Expr> distinctOn = select.distinctOn().stream().map(list::sortKey).toList();
    List<Set<Expr>> sets = GroupingSets.of(select, list::groupKey);

    Plan plan = filter(from.plan().get(), where);
    grouped = !select.groupBy().isEmpty() || select.having() != null || !block.aggregates.isEmpty();
    if (grouped) {
      Grouping grouping = new Grouping(binding, block, plan, from.tables(), sets);
      lift = grouping::lift;
      Stream.of(
              list.values().stream(),
              Stream.of(having),
              order.stream().map(Order::value),
              distinctOn.stream(),
              block.windows.inputs(),
              block.generator().stream())
          .flatMap(exprs -> exprs)
          .forEach(grouping::lift);
      plan = filter(grouping.plan(outer.allReferences() != outerReferences), lift.apply(having));
    } else if (!block.groupings.isEmpty()) {
      throw new Unsupported("GROUPING() in a subquery belongs to an outer query");
    }
    return finish(block.windows.plan(plan, lift), list, order, distinctOn);
  }

  private Result finish(Plan input, SelectList list, List<Order> written, List<Expr> distinctOn) {
    boolean inherits =
        written.isEmpty() && !grouped && !select.distinct() && block.windows.isEmpty();
    List<Order> order = inherits ? block.inputOrder() : written;
    boolean sorted = order.isEmpty() || (inherits && from.order().sorted());
    Plan plan = input;
    Optional<Expr.Call> generator = block.generator();
    if (generator.isPresent()) {
      // Like PostgreSQL, sort first where that keeps the rows of one call together and in order.
      if (!sorted
          && !select.distinct()
          && order.stream().map(Order::value).noneMatch(block::usesGenerated)) {
        Projection keyed = Projection.extending(binding, plan);
        List<SortKey> keys = Order.keys(order, value -> keyed.column(lift.apply(value)));
        plan = new Plan.Sort(keyed.plan(), keys, Plan.Limit.ALL);
        sorted = true;
      }
      requireSimple(order, distinctOn);
      plan = block.planGenerator(plan, (Expr.Call) Exprs.mapChildren(generator.get(), lift));
    }

    Projection row = new Projection(binding, plan);
    List<Column> columns = project(row, list);
    List<SortKey> keys = Order.keys(order, value -> row.column(lift.apply(value)));
    List<Column> partition = distinctOn.stream().map(lift).map(row::column).distinct().toList();
    plan = distinct(row.plan(), columns, partition, keys);
    plan = new RowLimit(binding, query.limit(), outer).apply(plan, keys, sorted);

    Set<Column> outputs = new LinkedHashSet<>(columns);
    keys.forEach(key -> outputs.add(key.column()));
    Map<Column, Expr> literals = new HashMap<>();
    if (!select.distinct()) {
      list.literals().forEach((position, literal) -> literals.put(columns.get(position), literal));
    }
    return new Result(
        Projection.only(plan, List.copyOf(outputs)), columns, list.names(), keys, literals);
  }

  private static void requireSimple(List<Order> order, List<Expr> distinctOn) {
    if (!distinctOn.isEmpty()
        || order.stream()
            .anyMatch(key -> Exprs.any(key.value(), Expr.Subquery.class::isInstance))) {
      throw new Unsupported(
          "a set-returning function stands beside DISTINCT ON or an ORDER BY with a subquery");
    }
  }

  private List<Column> project(Projection row, SelectList list) {
    Set<Column> columns = new LinkedHashSet<>();
    for (Expr written : list.values()) {
      Expr value = lift.apply(written);
      String name = list.names().get(columns.size());
      if (!columns.add(row.column(value, name))) {
        columns.add(row.copy(value, name));
      }
    }
    return List.copyOf(columns);
  }

  private Plan distinct(Plan rows, List<Column> columns, List<Column> on, List<SortKey> order) {
    if (!select.distinct()) {
      return rows;
    }
    if (on.isEmpty()) {
      if (rows.outputs().size() != columns.size()) {
        throw new Unsupported("px cannot match ORDER BY with the select list of a DISTINCT");
      }
      return new Plan.Aggregate(rows, columns, List.of(), Plan.Aggregate.Step.SINGLE);
    }
    List<SortKey> within = order.stream().filter(key -> !on.contains(key.column())).toList();
    if (within.isEmpty() && !from.order().keys().isEmpty()) {
      throw new Unsupported("DISTINCT ON relies on a subquery's order; put it in ORDER BY");
    }
    return RowLimit.firstRows(binding, rows, on, within, WindowCall.Function.ROW_NUMBER, 1);
  }

  private static Expr condition(ExpressionBinder binder, @Nullable Expression clause) {
    return clause == null ? Exprs.TRUE : binder.condition(clause);
  }

  private Plan filter(Plan input, Expr condition) {
    Expr folded = binding.constants.fold(condition);
    return folded.equals(Exprs.TRUE) ? input : new Plan.Filter(input, folded);
  }
}
