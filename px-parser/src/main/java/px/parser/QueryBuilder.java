package px.parser;

import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import px.parser.grammar.SqlParser;
import px.parser.tree.Expression;
import px.parser.tree.FromItem;
import px.parser.tree.FromItem.Condition;
import px.parser.tree.Query;
import px.parser.tree.Query.Grouping;

/** Builds queries and their FROM clauses. */
final class QueryBuilder {
  private static final Query.Target ALL_COLUMNS =
      new Query.Target(new Expression.Star(List.of()), null);

  private final Depth depth = new Depth();
  private final ExpressionBuilder expressions = new ExpressionBuilder(this, depth);

  ExpressionBuilder expressions() {
    return expressions;
  }

  /** Clauses outside parentheses join those inside: PostgreSQL allows each only once. */
  Query query(SqlParser.QueryContext context) {
    Query inner = body(context.queryBody());
    return new Query(
        context.with() == null ? inner.with() : with(context.with()),
        inner.body(),
        context.orderBy() == null ? inner.orderBy() : expressions.orderBy(context.orderBy()),
        limit(context, inner.limit()),
        inner.locking() || context.locking().stream().anyMatch(each -> each.readOnly == null));
  }

  private Query.With with(SqlParser.WithContext context) {
    return new Query.With(
        context.recursive != null, context.commonTable().stream().map(this::commonTable).toList());
  }

  private Query.CommonTable commonTable(SqlParser.CommonTableContext context) {
    Query.Materialization materialization = Query.Materialization.DEFAULT;
    if (context.materialized != null) {
      materialization =
          context.not == null ? Query.Materialization.ALWAYS : Query.Materialization.NEVER;
    }
    return new Query.CommonTable(
        Names.word(context.name()),
        Names.list(context.names()),
        materialization,
        depth.below(() -> query(context.subquery().query())));
  }

  private Query.Limit limit(SqlParser.QueryContext context, Query.Limit inner) {
    Expression count = inner.count();
    boolean withTies = inner.withTies();
    for (SqlParser.LimitContext limit : context.limit()) {
      withTies = limit.ties != null;
      if (Names.word(limit).equals("limit")) {
        count = expressions.optional(limit.expression());
      } else if (limit.restricted() != null) {
        count = expressions.restricted(limit.restricted());
      } else {
        count = new Expression.Literal(Expression.LiteralKind.INTEGER, "1");
      }
    }
    Expression offset =
        context.offset().isEmpty()
            ? inner.offset()
            : expressions.expression(context.offset(0).expression());
    return new Query.Limit(count, offset, withTies);
  }

  private Query body(SqlParser.QueryBodyContext context) {
    return depth.below(() ->
        switch (context) {
          case SqlParser.SelectBodyContext c -> Query.of(select(c.select()));
          case SqlParser.NestedBodyContext c -> query(c.subquery().query());
          case SqlParser.ValuesBodyContext c -> Query.of(values(c));
          case SqlParser.TableBodyContext c -> Query.of(wholeTable(c.relation()));
          case SqlParser.SetOperationContext c -> Query.of(setOperation(c));
          default -> throw new AssertionError(context.getClass());
        });
  }

  private Query.Body values(SqlParser.ValuesBodyContext context) {
    return new Query.Values(
        context.valuesRow().stream().map(row -> expressions.list(row.expressions())).toList());
  }

  private Query.Body setOperation(SqlParser.SetOperationContext context) {
    return new Query.SetOperation(
        Query.SetOperator.valueOf(context.op.getText().toUpperCase(Locale.ROOT)),
        Names.is(context.quantifier, "all"),
        body(context.queryBody(0)),
        body(context.queryBody(1)));
  }

  private static Query.Body wholeTable(SqlParser.RelationContext relation) {
    List<FromItem> from = List.of(table(relation, false, null));
    return new Query.Select(
        false, List.of(), List.of(ALL_COLUMNS), from, null, List.of(), false, null, List.of());
  }

  private Query.Select select(SqlParser.SelectContext context) {
    return new Query.Select(
        context.distinct != null,
        expressions.list(context.distinctOn),
        context.target().stream().map(this::target).toList(),
        context.fromItem().stream().map(this::fromItem).toList(),
        expressions.optional(context.where),
        context.grouping().stream().map(this::grouping).toList(),
        Names.is(context.groupQuantifier, "distinct"),
        expressions.optional(context.having),
        context.namedWindow().stream()
            .map(w -> new Query.NamedWindow(Names.word(w.name()), expressions.window(w.window())))
            .toList());
  }

  private Query.Target target(SqlParser.TargetContext context) {
    if (context.expression() == null) {
      return ALL_COLUMNS;
    }
    return new Query.Target(
        expressions.expression(context.expression()),
        context.getChildCount() > 1 ? context.getStop().getText() : null);
  }

  private Grouping grouping(SqlParser.GroupingContext context) {
    return switch (context) {
      case SqlParser.KeyGroupingContext c -> keys(expressions.expression(c.expression()));
      case SqlParser.GroupingSetsContext c ->
          depth.below(() -> new Grouping.Sets(c.grouping().stream().map(this::grouping).toList()));
      case SqlParser.RollupOrCubeContext c -> {
        List<Grouping.Keys> keys =
            expressions.list(c.expressions()).stream().map(QueryBuilder::keys).toList();
        yield Names.is(c.kind, "cube") ? new Grouping.Cube(keys) : new Grouping.Rollup(keys);
      }
      default -> new Grouping.Keys(List.of());
    };
  }

  /** In GROUP BY, {@code (a, b)} is two keys and not a row. */
  private static Grouping.Keys keys(Expression expression) {
    if (expression instanceof Expression.Row(List<Expression> fields, boolean explicit)
        && !explicit) {
      return new Grouping.Keys(
          fields.stream().flatMap(field -> keys(field).expressions().stream()).toList());
    }
    return new Grouping.Keys(List.of(expression));
  }

  private FromItem fromItem(SqlParser.FromItemContext context) {
    List<SqlParser.JoinContext> joins = context.join();
    return depth.below(
        joins.size() + 1,
        () -> {
          FromItem item = fromPrimary(context.fromPrimary());
          for (SqlParser.JoinContext join : joins) {
            item = join(item, join);
          }
          return item;
        });
  }

  private FromItem join(FromItem left, SqlParser.JoinContext context) {
    FromItem.JoinType type =
        context.joinType() == null
            ? FromItem.JoinType.INNER
            : FromItem.JoinType.valueOf(Names.word(context.joinType()).toUpperCase(Locale.ROOT));
    if (context.fromPrimary() != null) {
      Condition condition = context.cross != null ? new Condition.Cross() : new Condition.Natural();
      return new FromItem.Join(type, left, fromPrimary(context.fromPrimary()), condition, null);
    }
    Condition condition =
        context.expression() != null
            ? new Condition.On(expressions.expression(context.expression()))
            : new Condition.Using(
                Names.list(context.names()),
                context.name() == null ? null : Names.word(context.name()));
    return new FromItem.Join(type, left, fromItem(context.fromItem()), condition, null);
  }

  private FromItem fromPrimary(SqlParser.FromPrimaryContext context) {
    return switch (context) {
      case SqlParser.TableItemContext c ->
          table(c.relation(), c.sample() != null, alias(c.alias()));
      case SqlParser.SubqueryItemContext c ->
          new FromItem.Subquery(query(c.subquery().query()), c.lateral != null, alias(c.alias()));
      case SqlParser.FunctionItemContext c -> functions(c);
      case SqlParser.NestedItemContext c -> {
        if (!(fromItem(c.fromItem()) instanceof FromItem.Join join)) {
          throw ParseException.near(")");
        }
        yield c.alias() == null
            ? join
            : new FromItem.Join(
                join.type(), join.left(), join.right(), join.condition(), alias(c.alias()));
      }
      default -> throw new AssertionError(context.getClass());
    };
  }

  private static FromItem table(
      SqlParser.RelationContext relation, boolean sampled, FromItem.@Nullable Alias alias) {
    return new FromItem.Table(
        Names.parts(relation.qualifiedName()), relation.only != null, sampled, alias);
  }

  private FromItem functions(SqlParser.FunctionItemContext context) {
    List<SqlParser.TableFunctionContext> calls =
        context.tableFunction() != null
            ? List.of(context.tableFunction())
            : context.rowsFromItem().stream()
                .map(SqlParser.RowsFromItemContext::tableFunction)
                .toList();
    SqlParser.ColumnListContext columns =
        context.alias() == null ? context.columnList() : context.alias().columnList();
    boolean definesColumns =
        (columns != null && columns.column(0).typeName() != null)
            || context.rowsFromItem().stream().anyMatch(item -> item.columnList() != null);
    return new FromItem.Functions(
        calls.stream().map(expressions::tableFunction).toList(),
        context.ordinality != null,
        definesColumns,
        alias(context.alias()));
  }

  private static FromItem.@Nullable Alias alias(SqlParser.@Nullable AliasContext context) {
    if (context == null) {
      return null;
    }
    List<String> columns =
        context.columnList() == null
            ? List.of()
            : context.columnList().column().stream().map(Names::word).toList();
    return new FromItem.Alias(Names.word(context.name()), columns);
  }
}
