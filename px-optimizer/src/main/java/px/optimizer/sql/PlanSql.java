package px.optimizer.sql;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import px.catalog.Catalog;
import px.catalog.Unsupported;
import px.catalog.connect.Sql;
import px.optimizer.analysis.Ordering;
import px.optimizer.analysis.Subqueries;
import px.plan.Collation;
import px.plan.Column;
import px.plan.Comparison;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.JoinKind;
import px.plan.Plan;
import px.plan.Plans;
import px.plan.QueryPlan;
import px.plan.SortKey;

/**
 * Writes a piece of a plan as one query for a replica. Each operator becomes a subquery, which
 * PostgreSQL's planner flattens again, so it still chooses its own join order and indexes.
 */
public final class PlanSql {
  /** Marks the place of the condition on the driver's blocks. No name or value can contain it. */
  private static final String BLOCKS = "\0";

  private static final String DRIVER_ALIAS = "driver";

  private final Catalog catalog;
  private final Plan.@Nullable Scan driver;
  private final int driverLeaf;
  private final IntPredicate isRead;
  private final Set<Integer> wholeTables = new LinkedHashSet<>();
  private final Set<Integer> defined = new HashSet<>();

  private PlanSql(
      Catalog catalog, Plan.@Nullable Scan driver, int driverLeaf, IntPredicate isRead) {
    this.catalog = catalog;
    this.isRead = isRead;
    this.driver = driver;
    this.driverLeaf = driverLeaf;
  }

  /**
   * The query that computes all of a plan's rows, in its order. Given the binder's plan, that is
   * the client's query in other words, and PostgreSQL plans it as it would the original.
   *
   * @param isRead whether to read a leaf of a scan; the others count as empty
   * @throws Unsupported if a part of the plan has no SQL
   */
  public static Plan.ReplicaSql whole(QueryPlan query, IntPredicate isRead, Catalog catalog) {
    PlanSql writer = new PlanSql(catalog, null, 0, isRead);
    StringJoiner with = new StringJoiner(", ", "WITH ", " ").setEmptyValue("");
    for (QueryPlan.Shared definition : query.shared()) {
      with.add("w%d AS (%s)".formatted(definition.id(), writer.inOrder(definition.plan())));
      writer.defined.add(definition.id());
    }
    return writer.write(with.toString(), query.root());
  }

  /**
   * The query that computes the plan's rows for some blocks of one leaf of one of its scans.
   *
   * @throws Unsupported if a part of the plan has no SQL, or is a shared scan
   */
  public static Plan.ReplicaSql driven(Plan plan, Catalog catalog, Plan.Scan driver, int leaf) {
    return new PlanSql(catalog, driver, leaf, _ -> true).write("", plan);
  }

  private Plan.ReplicaSql write(String with, Plan plan) {
    List<String> fragments = List.of((with + inOrder(plan)).split(BLOCKS, -1));
    if (fragments.size() != (driver == null ? 1 : 2)) {
      throw new IllegalArgumentException("the driver must be one of the plan's scans");
    }
    return new Plan.ReplicaSql(
        fragments,
        driverLeaf,
        driver == null ? "" : DRIVER_ALIAS,
        List.copyOf(wholeTables),
        plan.outputs(),
        List.of(),
        /* parallel= */ false);
  }

  /** A query with one column for each output, even one that repeats. */
  private String inOrder(Plan plan) {
    List<String> columns = plan.outputs().stream().map(PlanSql::name).toList();
    return Set.copyOf(columns).size() == columns.size()
        ? query(plan)
        : "SELECT " + String.join(", ", columns) + from(plan);
  }

  /** A query with the plan's distinct outputs, in order, under their {@link #name}s. */
  private String query(Plan plan) {
    return switch (plan) {
      case Plan.Scan scan -> scan(scan);
      case Plan.Values(List<List<Expr>> rows, List<Column> outputs) ->
          unionAll(
              rows.stream().map(row -> select(outputs, Plans.map(row, this::value))).toList(),
              outputs);
      case Plan.Filter(Plan input, Expr condition) ->
          "SELECT *" + from(input) + " WHERE " + value(condition);
      case Plan.Project(Plan input, List<Plan.Assignment> assignments) ->
          select(plan.outputs(), Plans.map(assignments, each -> value(each.value()))) + from(input);
      case Plan.Join join -> join(join);
      case Plan.Aggregate aggregate -> aggregate(aggregate);
      case Plan.Sort(Plan input, List<SortKey> keys, long limit) ->
          "SELECT *" + from(input) + orderBy(keys) + limit(limit);
      case Plan.Limit(Plan input, long offset, long count) ->
          limited(input)
              + limit(count)
              + (offset == 0 && count != Plan.Limit.ALL ? "" : " OFFSET " + offset);
      case Plan.Append(List<Plan> inputs, List<Column> outputs) ->
          unionAll(
              inputs.stream()
                  .map(each -> select(outputs, texts(each.outputs())) + from(each))
                  .toList(),
              outputs);
      case Plan.Window window -> "SELECT *, " + WindowSql.calls(window) + from(window.input());
      case Plan.Generate generate -> generate(generate);
      case Plan.SharedScan(int id, List<Column> outputs) when defined.contains(id) ->
          "SELECT * FROM w" + id + " AS s" + aliases(outputs);
      case Plan.SharedScan _, Plan.ReplicaSql _, Plan.Motion _ -> throw noSql();
    };
  }

  static Unsupported noSql() {
    return new Unsupported("a part of the plan cannot be written as SQL for a replica");
  }

  private String generate(Plan.Generate generate) {
    Expr.Call call = generate.call();
    // A join need not keep the order of its input, and only a function can stand in FROM.
    if (!Ordering.of(generate.input()).keys().isEmpty() || call.routine().operator() != null) {
      throw noSql();
    }
    return "SELECT *%s %s JOIN LATERAL %s%s AS g%s ON true"
        .formatted(
            from(generate.input()),
            generate.outer() ? "LEFT" : "INNER",
            ExprSql.bareCall(call, PlanSql::name, this::subquery),
            generate.ordinality() == null ? "" : " WITH ORDINALITY",
            aliases(Subqueries.definedBy(generate)));
  }

  private static String aliases(List<Column> columns) {
    return columns.isEmpty()
        ? ""
        : "(" + String.join(", ", Plans.map(columns, PlanSql::name)) + ")";
  }

  private String value(Expr expr) {
    return ExprSql.text(expr, PlanSql::name, this::subquery);
  }

  /** In the forms that PostgreSQL turns into joins or hashes. */
  private String subquery(Expr.Subquery subquery) {
    return switch (subquery.form()) {
      case SCALAR -> "(SELECT " + value(subquery.operand()) + from(subquery.plan()) + ")";
      case EXISTS -> "(" + exists(subquery.plan()) + ")";
      case ANY -> any(subquery);
    };
  }

  /** What refers to the outer query must stand in the outermost WHERE. */
  private String exists(Plan plan) {
    return switch (plan) {
      case Plan.Project _, Plan.Sort _ -> exists(Plans.inputs(plan).getFirst());
      case Plan.Limit limit
          when limit.offset() == 0 && limit.count() > 0 && limit.count() != Plan.Limit.ALL ->
          exists(limit.input());
      case Plan.Filter(Plan input, Expr condition) -> exists(input, value(condition));
      default -> exists(plan, "true");
    };
  }

  private String any(Expr.Subquery subquery) {
    List<Column> own = subquery.plan().outputs();
    List<Expr> terms = Exprs.conjuncts(subquery.operand());
    List<String> outer = new ArrayList<>();
    List<String> inner = new ArrayList<>();
    Comparison operator =
        terms.size() == 1 && terms.getFirst() instanceof Expr.Compare only
            ? only.operator()
            : Comparison.EQUAL;
    for (Expr term : terms) {
      if (!(term instanceof Expr.Compare pair)
          || pair.operator() != operator
          || Exprs.usesAny(pair.left(), Set.copyOf(own))) {
        throw noSql();
      }
      outer.add(value(pair.left()));
      inner.add(value(pair.right()));
    }
    return "((%s)%sANY (SELECT %s%s))"
        .formatted(
            String.join(", ", outer),
            ExprSql.operator(operator.symbol()),
            String.join(", ", inner),
            from(subquery.plan()));
  }

  private String scan(Plan.Scan scan) {
    Map<Column, String> fields = new HashMap<>();
    for (Plan.Field field : scan.fields()) {
      fields.put(
          field.column(),
          field.computed() ? "(" + field.source() + ")" : Sql.identifier(field.source()));
    }
    String select =
        select(scan.outputs(), scan.outputs().stream().map(c -> ExprSql.text(c, fields)).toList());
    String filter = " AND " + ExprSql.text(scan.filter(), fields);
    if (scan.equals(driver)) {
      return select + leaf(driverLeaf, DRIVER_ALIAS) + " AND (" + BLOCKS + ")" + filter;
    }
    List<Integer> leaves = scan.leaves().stream().filter(isRead::test).toList();
    wholeTables.addAll(leaves);
    return unionAll(
        leaves.stream().map(leaf -> select + leaf(leaf, "t") + filter).toList(), scan.outputs());
  }

  private String leaf(int oid, String alias) {
    String table = catalog.relation(oid).sqlName();
    return " FROM ONLY %s AS %s WHERE %s".formatted(table, alias, Sql.assertRelation(table, oid));
  }

  private String join(Plan.Join join) {
    Plan left = join.left();
    Plan right = join.right();
    return switch (join.kind()) {
      case INNER, LEFT, RIGHT, FULL -> {
        if (join.kind() == JoinKind.FULL
            && driver != null
            && join.keys().stream().allMatch(Plan.JoinKey::nullsEqual)) {
          throw new Unsupported("PostgreSQL runs a FULL JOIN only on an equality");
        }
        boolean lateral = !Collections.disjoint(Subqueries.outerColumns(right), left.outputs());
        String other = (lateral ? "LATERAL (" : "(") + query(right) + ") AS r";
        boolean listed =
            join.kind() == JoinKind.INNER
                && join.keys().isEmpty()
                && join.condition().equals(Exprs.TRUE);
        yield "SELECT * FROM ("
            + query(left)
            + ") AS l"
            + (listed
                ? ", " + other
                : " %s JOIN %s ON %s".formatted(join.kind(), other, condition(join)));
      }
      case SEMI -> "SELECT *" + from(left) + " WHERE " + exists(right, join);
      case ANTI -> "SELECT *" + from(left) + " WHERE NOT " + exists(right, join);
      case RIGHT_SEMI -> "SELECT *" + from(right) + " WHERE " + exists(left, join);
      case RIGHT_ANTI -> "SELECT *" + from(right) + " WHERE NOT " + exists(left, join);
      case MARK -> marked(left, exists(right, join), join);
      case RIGHT_MARK -> marked(right, exists(left, join), join);
      case NULL_AWARE_MARK -> {
        Plan.JoinKey key = join.keys().getFirst();
        String in = ExprSql.operator("=") + "ANY (SELECT " + name(key.right()) + from(right) + ")";
        yield marked(left, text(key.left()) + in, join);
      }
    };
  }

  private String exists(Plan other, Plan.Join join) {
    return exists(other, condition(join));
  }

  private String exists(Plan rows, String condition) {
    return "EXISTS (SELECT" + from(rows) + " WHERE " + condition + ")";
  }

  private String marked(Plan rows, String mark, Plan.Join join) {
    return "SELECT *, " + mark + " AS " + name(Objects.requireNonNull(join.mark())) + from(rows);
  }

  private String condition(Plan.Join join) {
    List<Expr> terms = new ArrayList<>();
    for (Plan.JoinKey key : join.keys()) {
      Comparison equal = key.nullsEqual() ? Comparison.NOT_DISTINCT : Comparison.EQUAL;
      terms.add(new Expr.Compare(equal, key.left(), key.right()));
    }
    terms.add(join.condition());
    return value(Exprs.and(terms));
  }

  private String aggregate(Plan.Aggregate aggregate) {
    List<String> keys = texts(aggregate.keys());
    List<String> values = new ArrayList<>(keys);
    aggregate.calls().forEach(call -> values.add(AggregateSql.text(call)));
    // An empty grouping set would rule out parallel plans, and indexes for min and max.
    String groups = keys.isEmpty() ? "" : " GROUP BY " + String.join(", ", keys);
    return select(aggregate.outputs(), values)
        + from(aggregate.input())
        + (values.isEmpty() ? " GROUP BY ()" : groups);
  }

  /** A sort and its limit must be one query for the planner to see that few rows are wanted. */
  private String limited(Plan input) {
    return input instanceof Plan.Sort sort
        ? query(new Plan.Sort(sort.input(), sort.keys(), Plan.Limit.ALL))
        : "SELECT *" + from(input);
  }

  private String from(Plan input) {
    return " FROM (" + query(input) + ") AS s";
  }

  private static String limit(long count) {
    return count == Plan.Limit.ALL ? "" : " LIMIT " + count;
  }

  static String orderBy(List<SortKey> keys) {
    return keys.isEmpty()
        ? ""
        : keys.stream()
            .map(key -> key.sql(text(key.column())))
            .collect(Collectors.joining(", ", " ORDER BY ", ""));
  }

  private static String unionAll(List<String> queries, List<Column> outputs) {
    if (queries.isEmpty()) {
      List<Expr.Const> nulls = outputs.stream().map(each -> Exprs.nullOf(each.type())).toList();
      return select(outputs, texts(nulls)) + " WHERE false";
    }
    return String.join(" UNION ALL ", queries);
  }

  /** Each value takes its column's collation, so that those of a UNION's inputs do not conflict. */
  private static String select(List<Column> outputs, List<String> values) {
    Map<Column, String> items = new LinkedHashMap<>();
    for (int i = 0; i < outputs.size(); i++) {
      Column output = outputs.get(i);
      Collation collation = output.type().collation();
      boolean collatable = collation != null || output.type().kind().isText();
      String collate = " COLLATE " + Objects.requireNonNullElse(collation, Collation.C).sqlName();
      items.putIfAbsent(
          output, values.get(i) + (collatable ? collate : "") + " AS " + name(output));
    }
    return "SELECT " + String.join(", ", items.values());
  }

  private static List<String> texts(List<? extends Expr> exprs) {
    return exprs.stream().map(PlanSql::text).toList();
  }

  static String text(Expr expr) {
    return ExprSql.text(
        expr,
        PlanSql::name,
        _ -> {
          throw noSql();
        });
  }

  static String name(Column column) {
    return "c" + column.id();
  }
}
