package px.optimizer.bind;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import px.catalog.Unsupported;
import px.parser.ParseException;
import px.parser.Parser;
import px.parser.tree.Expression;
import px.parser.tree.Query;
import px.parser.tree.Statement;
import px.plan.Column;
import px.plan.Expr;
import px.plan.Plan;
import px.plan.Type;

/** Binds a query of any form, under its WITH clause. */
final class QueryBinder {
  private static final Query.Select ALL_COLUMNS =
      new Query.Select(
          false,
          List.of(),
          List.of(new Query.Target(new Expression.Star(List.of()), null)),
          List.of(),
          null,
          List.of(),
          false,
          null,
          List.of());

  private QueryBinder() {}

  /** Reads a query that PostgreSQL has printed. */
  static Query parse(String sql) {
    try {
      return ((Statement.Select) Parser.parse(sql, true)).query();
    } catch (ParseException e) {
      throw new Unsupported("in a view's definition, " + e.reason());
    }
  }

  static Result bind(Binding binding, Query query, Scope outer) {
    if (query.locking()) {
      throw new Unsupported("the query locks rows");
    }
    return binding.nested(() -> body(binding, query, with(binding, query.with(), outer)));
  }

  /** Each WITH query sees those before it; under RECURSIVE it sees all. */
  private static Scope with(Binding binding, Query.With with, Scope outer) {
    if (with.tables().size() > Parser.MAX_DEPTH) {
      throw new Unsupported("WITH has more than " + Parser.MAX_DEPTH + " queries");
    }
    Scope scope = with.recursive() ? outer.inner(List.of()) : outer;
    for (Query.CommonTable definition : with.tables()) {
      CommonTable table = new CommonTable(binding, definition, scope);
      scope = with.recursive() ? scope : scope.inner(List.of());
      scope.define(definition.name(), table);
    }
    return scope;
  }

  private static Result body(Binding binding, Query query, Scope scope) {
    int references = scope.allReferences();
    return switch (query.body()) {
      case Query.Select select -> {
        From from = new FromBinder(binding, scope).bind(select.from());
        yield new SelectBinder(binding, query, select, scope, from).bind(references);
      }
      case Query.Values values ->
          sortAndLimit(binding, query, scope, values(binding, values, scope));
      case Query.SetOperation operation ->
          sortAndLimit(binding, query, scope, new SetOperations(binding).bind(operation, scope));
    };
  }

  private static Result sortAndLimit(Binding binding, Query query, Scope scope, Result rows) {
    if (query.orderBy().isEmpty() && query.limit().equals(Query.Limit.NONE)) {
      return rows;
    }
    return new SelectBinder(binding, query, ALL_COLUMNS, scope, From.of(rows, null))
        .bind(scope.allReferences());
  }

  private static Result values(Binding binding, Query.Values values, Scope scope) {
    ExpressionBinder binder = new ExpressionBinder(binding, scope.inner(List.of()), null);
    List<List<Expr>> written = values.rows().stream().map(binder::list).toList();
    List<List<Expr>> byColumn = new ArrayList<>();
    List<Column> columns = new ArrayList<>();
    for (int i = 0; i < written.getFirst().size(); i++) {
      int position = i;
      List<Expr> cells =
          binding.coercions.toCommonType(written.stream().map(row -> row.get(position)).toList());
      Type type = binding.collations.derive(cells).applyTo(binding.coercions.sharedType(cells));
      columns.add(binding.columns.create("column" + (i + 1), type));
      byColumn.add(cells.stream().map(binding.constants::fold).toList());
    }
    List<List<Expr>> rows =
        IntStream.range(0, written.size())
            .mapToObj(row -> byColumn.stream().map(cells -> cells.get(row)).toList())
            .toList();
    Plan plan = new Plan.Values(rows, List.copyOf(columns));
    return new Result(plan, plan.outputs(), columns.stream().map(Column::name).toList());
  }
}
