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
      result =
          block.windows.aggregate(
              binder, over, aggregate(resolved, use.arguments(), arguments, type));
    } else {
      Aggregate aggregate = aggregate(resolved, use.arguments(), arguments, type);
      if (scope.ownReferences() == own && scope.allReferences() != all) {
        throw new Unsupported(name + "() in a subquery aggregates the rows of an outer query");
      }
      result = block.aggregate(aggregate);
    }
    return binding.collations.mark(result, collation);
  }

  private Aggregate aggregate(
      Functions.Resolved resolved, List<Expr> written, List<Expr> arguments, Type type) {
    Routine routine = resolved.routine();
    Routines.requireRunsOnWorkers(routine);
    Routines.requireBuiltInTypesForJson(routine, arguments);
    Expression condition = clauses.filter();
    Expr filter = condition == null ? Exprs.TRUE : binder.condition(condition);
    if (!clauses.withinGroup()) {
      List<Order> order = order(routine, written, arguments);
      return new Aggregate(
          routine, type, arguments, clauses.distinct(), filter, order, false, List.of());
    }
    if (resolved.function().variadicElement() != 0 && written.stream().anyMatch(Types::isUnknown)) {
      throw new Unsupported(name + "() WITHIN GROUP is given a literal without a type");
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

  /** A key that repeats an argument means that argument as it was converted. */
  private List<Order> order(Routine routine, List<Expr> written, List<Expr> arguments) {
    List<Order> order = new ArrayList<>();
    for (SortItem item : clauses.orderBy()) {
      Expr key = binder.value(item.expression());
      int position = written.indexOf(key);
      order.add(Order.of(binder, item, position < 0 ? key : arguments.get(position)));
    }
    if (call.over() != null || !Aggregate.showsOrder(routine)) {
      return order;
    }
    if (clauses.distinct()) {
      // PostgreSQL removes duplicates by sorting, and users rely on the order.
      arguments.stream()
          .filter(argument -> !ConstantFolder.isConstant(argument))
          .forEach(argument -> order.add(new Order(argument, false, false)));
    }
    return order.isEmpty() ? binder.block(name).inputOrder() : order;
  }
}
