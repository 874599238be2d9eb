package px.optimizer.bind;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import px.catalog.Attribute;
import px.catalog.Relation;
import px.catalog.Unsupported;
import px.parser.Parser;
import px.parser.tree.Expression;
import px.parser.tree.FromItem;
import px.parser.tree.FromItem.Condition;
import px.plan.Column;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.JoinKind;
import px.plan.Plan;
import px.plan.Plans;
import px.plan.Type;

/** Binds FROM clauses: relations, views, subqueries, functions and joins. */
final class FromBinder {
  private final Binding binding;
  private final Scope outer;

  FromBinder(Binding binding, Scope outer) {
    this.binding = binding;
    this.outer = outer;
  }

  From bind(List<FromItem> items) {
    if (items.isEmpty()) {
      return new From(List.of(), List.of(), From::oneRow, From.Order.NONE);
    }
    if (items.size() > Parser.MAX_DEPTH) {
      throw new Unsupported("FROM has more than " + Parser.MAX_DEPTH + " items");
    }
    From all = item(items.getFirst(), List.of());
    for (FromItem item : items.subList(1, items.size())) {
      From next = item(item, all.sources());
      all =
          joined(
              JoinKind.INNER, all, next, Exprs.TRUE, Plans.concat(all.sources(), next.sources()));
    }
    return all;
  }

  /** {@code earlier} are the items to the left, which only LATERAL and functions can see. */
  private From item(FromItem item, List<Source> earlier) {
    binding.step();
    return switch (item) {
      case FromItem.Table table -> relation(table);
      case FromItem.Subquery subquery -> {
        Scope scope = subquery.lateral() ? outer.inner(earlier) : outer;
        yield From.of(QueryBinder.bind(binding, subquery.query(), scope), subquery.alias());
      }
      case FromItem.Functions functions ->
          TableFunctions.bind(binding, functions, outer.inner(earlier));
      case FromItem.Join join -> join(join, earlier);
    };
  }

  private From relation(FromItem.Table item) {
    String name = item.name().getLast();
    if (item.sampled()) {
      throw new Unsupported("px does not support TABLESAMPLE");
    }
    Optional<CommonTable> common =
        item.name().size() == 1 ? outer.commonTable(name) : Optional.empty();
    if (common.isPresent()) {
      return common.get().read(item.alias());
    }
    Relation relation =
        binding
            .catalog
            .findRelation(Origin.schemas(item.name(), outer.origin().searchPath()), name)
            .orElseThrow(
                () -> new Unsupported("\"%s\" is temporary or not yet committed".formatted(name)));
    Relation.View view = relation.view();
    return view == null
        ? TableScan.read(binding, relation, item, outer.origin().role())
        : view(relation, view, item.alias());
  }

  private From view(Relation relation, Relation.View view, FromItem.@Nullable Alias alias) {
    relation.requireReadable();
    if (view.securityBarrier()) {
      throw new Unsupported("\"%s\" is a security-barrier view".formatted(relation.name()));
    }
    int reader = view.securityInvoker() ? BoundQuery.Access.CURRENT_USER : relation.owner();
    Result rows =
        QueryBinder.bind(
            binding,
            QueryBinder.parse(view.definition()),
            Scope.root(new Origin(Origin.BUILT_IN, reader)));
    Set<Integer> used = new TreeSet<>();
    int role = outer.origin().role();
    binding.accesses.add(
        () -> new BoundQuery.Access(relation.oid(), role, List.copyOf(used), List.of()));
    List<Source.Item> items = new ArrayList<>();
    for (Attribute attribute : relation.columns()) {
      Column column = rows.columns().get(items.size());
      items.add(
          new Source.Item(
              attribute.name(),
              () -> {
                used.add(attribute.number());
                return column;
              }));
    }
    Source source = Source.named(relation.name(), relation.schema(), items, false, alias);
    return From.of(source, rows.plan(), new From.Order(rows.order(), true));
  }

  private From join(FromItem.Join join, List<Source> earlier) {
    From left = item(join.left(), earlier);
    From right = item(join.right(), Plans.concat(earlier, left.sources()));
    List<Source> sides = Plans.concat(left.sources(), right.sources());
    ExpressionBinder binder = new ExpressionBinder(binding, outer.inner(sides), null);
    List<Expr> conditions = new ArrayList<>();
    if (join.condition() instanceof Condition.On(Expression on)) {
      conditions.add(binder.condition(on));
    }
    List<String> common = commonNames(join.condition(), left, right);
    List<Source.Item> merged = new ArrayList<>();
    for (String name : common) {
      Expr first = left.sources().getLast().item(name).orElseThrow().value().get();
      Expr second = right.sources().getLast().item(name).orElseThrow().value().get();
      conditions.add(binder.operator(List.of("="), first, second));
      Expr value = merge(join.type(), first, second);
      merged.add(new Source.Item(name, () -> value));
    }
    List<Source.Item> items = new ArrayList<>(merged);
    Plans.concat(left.items(), right.items()).stream()
        .filter(item -> !common.contains(item.name()))
        .forEach(items::add);

    List<Source> sources = new ArrayList<>();
    if (join.alias() == null) {
      sides.forEach(side -> sources.add(side.closed()));
      if (join.condition() instanceof Condition.Using(_, String alias) && alias != null) {
        sources.add(new Source(alias, "", merged, false, false));
      }
    }
    sources.add(Source.named("", "", items, false, join.alias()));
    JoinKind kind = JoinKind.valueOf(join.type().name());
    return joined(kind, left, right, binding.constants.fold(Exprs.and(conditions)), sources);
  }

  private static List<String> commonNames(Condition condition, From left, From right) {
    return switch (condition) {
      case Condition.Using using -> using.columns();
      case Condition.Natural _ ->
          left.items().stream()
              .map(Source.Item::name)
              .filter(name -> right.sources().getLast().item(name).isPresent())
              .toList();
      case Condition.Cross _, Condition.On _ -> List.of();
    };
  }

  /**
   * The one column that USING makes of two. It is NULL when they are, so it can stay an expression
   * even beneath another outer join.
   */
  private Expr merge(FromItem.JoinType join, Expr left, Expr right) {
    List<Expr> sides = binding.coercions.toCommonType(List.of(left, right));
    Type type = binding.collations.derive(sides).applyTo(binding.coercions.sharedType(sides));
    boolean onlyRightIsUnchanged = !isOf(left, type) && isOf(right, type);
    Expr value =
        switch (join) {
          case INNER -> onlyRightIsUnchanged ? sides.getLast() : sides.getFirst();
          case LEFT -> sides.getFirst();
          case RIGHT -> sides.getLast();
          case FULL -> new Expr.Coalesce(sides, type);
        };
    return binding.collations.under(value, type.collation());
  }

  private static boolean isOf(Expr value, Type type) {
    return value.type().oid() == type.oid() && value.type().typmod() == type.typmod();
  }

  private static From joined(
      JoinKind kind, From left, From right, Expr condition, List<Source> sources) {
    return new From(
        sources,
        Plans.concat(left.tables(), right.tables()),
        () -> plan(kind, left.plan().get(), right.plan().get(), condition),
        From.Order.NONE);
  }

  /** A function of the left side's columns needs no join: it runs over those rows. */
  private static Plan plan(JoinKind kind, Plan left, Plan right, Expr condition) {
    boolean always = condition.equals(Exprs.TRUE);
    if (right instanceof Plan.Generate function
        && function.input().equals(From.oneRow())
        && !Collections.disjoint(Exprs.columns(function.call()), left.outputs())
        && (kind == JoinKind.INNER || (kind == JoinKind.LEFT && always))) {
      Plan rows =
          new Plan.Generate(
              left,
              function.call(),
              function.results(),
              function.ordinality(),
              kind == JoinKind.LEFT);
      return always ? rows : new Plan.Filter(rows, condition);
    }
    return new Plan.Join(kind, left, right, List.of(), condition, null);
  }
}
