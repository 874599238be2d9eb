package px.optimizer.bind;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import px.catalog.PgFunction;
import px.catalog.Unsupported;
import px.parser.tree.Expression;
import px.parser.tree.SortItem;
import px.parser.tree.Window;
import px.plan.Column;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.Routine;
import px.plan.Type;

/** Binds one call: of a function, an aggregate, or either kind of window function. */
final class CallBinder {
  private final ExpressionBinder binder;
  private final Binding binding;
  private final Expression.Call call;
  private final Expression.Aggregation clauses;
  private final String name;

  CallBinder(ExpressionBinder binder, Expression.Call call) {
    this.binder = binder;
    this.binding = binder.binding();
    this.call = call;
    this.clauses = call.aggregation();
    this.name = call.name().getLast();
  }

  /** The arguments that choose the function, which include the keys of WITHIN GROUP. */
  static Functions.Use use(ExpressionBinder binder, Expression.Call call) {
    List<Expr> arguments = new ArrayList<>();
    List<String> names = new ArrayList<>();
    for (Expression argument : call.arguments()) {
      if (argument instanceof Expression.NamedArgument named) {
        names.add(named.name());
        arguments.add(binder.bind(named.value()));
      } else {
        arguments.add(binder.bind(argument));
      }
    }
    if (call.aggregation().withinGroup()) {
      call.aggregation().orderBy().forEach(item -> arguments.add(binder.bind(item.expression())));
    }
    return new Functions.Use(call.name(), arguments, names, call.variadic());
  }

  Expr bind() {
    Scope scope = binder.scope();
    int own = scope.ownReferences();
    int all = scope.allReferences();
    Functions.Use use = use(binder, call);
    Optional<Expr> cast = binding.functions.asCast(use, binder.searchPath());
    if (cast.isPresent()) {
      return cast.get();
    }
    Functions.Resolved resolved = binding.functions.resolve(use, binder.searchPath());
    if (resolved.function().kind() == PgFunction.Kind.FUNCTION) {
      Expr.Call function = binding.functions.call(resolved);
      return resolved.function().returnsSet() ? binder.block(name).generate(function) : function;
    }
    Block block = binder.block(name);
    Collations.Derived collation = binding.collations.derive(resolved.arguments());
    Type type = collation.applyTo(binding.functions.resultType(resolved));
    List<Expr> arguments = binding.collations.unify(resolved.arguments(), collation);
    Window over = call.over();
    Column result;
    if (resolved.function().kind() == PgFunction.Kind.WINDOW) {
      result = block.windows.builtIn(binder, Objects.requireNonNull(over), name, arguments, type);
    } else if (over != null) {
      result = block.windows.aggregate(binder, over, aggregate(resolved, arguments, type));
    } else {
      Aggregate aggregate = aggregate(resolved, arguments, type);
      if (scope.ownReferences() == own && scope.allReferences() != all) {
        throw new Unsupported(name + "() in a subquery aggregates the rows of an outer query");
      }
      result = block.aggregate(aggregate);
    }
    return binding.collations.mark(result, collation);
  }

  private Aggregate aggregate(Functions.Resolved resolved, List<Expr> arguments, Type type) {
    Routine routine = resolved.routine();
    Routines.requireRunsOnWorkers(routine);
    Routines.requireBuiltInTypesForJson(routine, arguments);
    Expression condition = clauses.filter();
    Expr filter = condition == null ? Exprs.TRUE : binder.condition(condition);
    if (!clauses.withinGroup()) {
      return new Aggregate(
          routine, type, arguments, clauses.distinct(), filter, order(routine), false, List.of());
    }
    int direct = call.arguments().size();
    List<Order> order = new ArrayList<>();
    for (SortItem item : clauses.orderBy()) {
      order.add(Order.of(binder, item, resolved.arguments().get(direct + order.size())));
    }
    List<Expr.Const> constants =
        resolved.arguments().subList(0, direct).stream()
            .map(argument -> binding.constants.require(argument, "an argument of " + name + "()"))
            .toList();
    return new Aggregate(routine, type, List.of(), false, filter, order, true, constants);
  }

  private List<Order> order(Routine routine) {
    if (clauses.orderBy().isEmpty() && call.over() == null && Aggregate.showsOrder(routine)) {
      // To remove duplicates PostgreSQL sorts, and users rely on it.
      return clauses.distinct()
          ? call.arguments().stream()
              .map(binder::value)
              .filter(argument -> !Constants.isConstant(argument))
              .map(argument -> new Order(argument, false, false))
              .toList()
          : binder.block(name).inputOrder();
    }
    return clauses.orderBy().stream()
        .map(item -> Order.of(binder, item, binder.value(item.expression())))
        .toList();
  }
}
