package px.optimizer.bind;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import px.catalog.PgCast;
import px.catalog.PgFunction;
import px.catalog.PgType;
import px.catalog.Unsupported;
import px.optimizer.bind.Overloads.Candidate;
import px.parser.tree.Query;
import px.plan.Expr;
import px.plan.Routine;
import px.plan.Type;

/** Resolves calls of functions, with their variadic, named and default arguments. */
final class Functions {
  /**
   * A call as written.
   *
   * @param names of the last arguments, which are passed by name
   * @param variadic whether the last argument is marked VARIADIC
   */
  record Use(List<String> name, List<Expr> arguments, List<String> names, boolean variadic) {
    static Use builtIn(String name, List<Expr> arguments) {
      return new Use(List.of("pg_catalog", name), arguments, List.of(), false);
    }
  }

  /** A function with all its arguments, in order and converted. */
  record Resolved(
      PgFunction function, Routine routine, List<Expr> arguments, Polymorphism polymorphism) {}

  /**
   * How a call's arguments reach a function's parameters.
   *
   * @param positions the parameter of each argument
   * @param spread whether the last arguments are the elements of a variadic parameter
   */
  private record Fit(PgFunction function, List<Integer> positions, boolean spread) {}

  private final Binding binding;

  Functions(Binding binding) {
    this.binding = binding;
  }

  Expr.Call builtIn(String name, List<Expr> arguments) {
    return call(resolve(Use.builtIn(name, arguments), Origin.BUILT_IN));
  }

  /** The cast that a call such as {@code date(x)} stands for, if no function takes just that. */
  Optional<Expr> asCast(Use use, List<String> searchPath) {
    if (use.arguments().size() != 1
        || !use.names().isEmpty()
        || binding
            .overloads
            .exact(candidates(use, searchPath), Oids.of(use.arguments()))
            .isPresent()) {
      return Optional.empty();
    }
    Expr value = use.arguments().getFirst();
    return binding
        .catalog
        .findType(Origin.routineSchemas(use.name(), searchPath), use.name().getLast())
        .filter(type -> type.relation() == 0 && needsNoFunction(value, type))
        .map(type -> binding.coercions.explicit(value, binding.types.castTarget(type.oid())));
  }

  private boolean needsNoFunction(Expr value, PgType type) {
    int target = binding.catalog.baseType(type.oid()).oid();
    Coercions.Path path =
        binding.coercions.path(value.type().oid(), target, PgCast.Context.EXPLICIT);
    return Types.isUnknown(value)
        || path == Coercions.Path.RELABEL
        || (path == Coercions.Path.THROUGH_TEXT && !binding.types.isComposite(value.type()));
  }

  Resolved resolve(Use use, List<String> searchPath) {
    List<Candidate<Fit>> candidates = candidates(use, searchPath);
    List<Integer> actual = Oids.of(use.arguments());
    Fit fit =
        binding
            .overloads
            .exact(candidates, actual)
            .or(() -> binding.overloads.best(candidates, actual))
            .orElseThrow(() ->
                new Unsupported(
                    "px could not resolve function %s()".formatted(use.name().getLast())))
            .routine();
    PgFunction function = fit.function();
    boolean packs = fit.spread() && function.variadicElement() != Oids.ANY;
    Routine routine =
        binding.routines.function(
            function, packs || (use.variadic() && function.variadicElement() != 0));
    Overloads.Converted converted =
        fit.spread()
            ? binding.overloads.convert(use.arguments(), takes(fit))
            : binding.overloads.convert(inOrder(use, fit), function.argumentTypes());
    List<Expr> arguments = converted.arguments();
    if (packs) {
      int fixed = function.argumentTypes().size() - 1;
      Expr rest = ArrayValues.of(binding, arguments.subList(fixed, arguments.size()));
      arguments = Stream.concat(arguments.stream().limit(fixed), Stream.of(rest)).toList();
    }
    return new Resolved(function, routine, arguments, converted.polymorphism());
  }

  Type resultType(Resolved resolved) {
    return binding.types.of(resolved.polymorphism().resolve(resolved.function().returnType()));
  }

  Expr.Call call(Resolved resolved) {
    return definition(resolved)
        .orElseGet(() ->
            binding.routines.call(resolved.routine(), resolved.arguments(), resultType(resolved)));
  }

  /**
   * What PostgreSQL defines a few common functions as, in SQL. The engine knows only the C ones.
   */
  private Optional<Expr.Call> definition(Resolved resolved) {
    if (!resolved.function().language().equals("sql")) {
      return Optional.empty();
    }
    String name = resolved.function().name();
    Expr first = resolved.arguments().getFirst();
    Expr last = resolved.arguments().getLast();
    List<Expr> arguments =
        switch (name) {
          case "round", "trunc" -> List.of(first, Literals.int4(0));
          case "lpad", "rpad" -> List.of(first, last, new Expr.Const(Types.UNKNOWN, " "));
          case "date_part" -> List.of(first, binding.coercions.implicit(last, Oids.TIMESTAMP));
          default -> List.of();
        };
    return arguments.isEmpty() ? Optional.empty() : Optional.of(builtIn(name, arguments));
  }

  private List<Expr> inOrder(Use use, Fit fit) {
    PgFunction function = fit.function();
    int count = function.argumentTypes().size();
    List<Expr> arguments = new ArrayList<>();
    for (int parameter = 0; parameter < count; parameter++) {
      int given = fit.positions().indexOf(parameter);
      arguments.add(
          given >= 0
              ? use.arguments().get(given)
              : defaultValue(function.defaults().get(parameter - required(function))));
    }
    return arguments;
  }

  private Expr defaultValue(String sql) {
    Query.Select select = (Query.Select) QueryBinder.parse("SELECT " + sql).body();
    Scope scope = Scope.root(new Origin(Origin.BUILT_IN, BoundQuery.Access.CURRENT_USER));
    return new ExpressionBinder(binding, scope, null)
        .bind(select.targets().getFirst().expression());
  }

  /** Of those that take the same types, the earliest schema's wins, and there one not spread. */
  private List<Candidate<Fit>> candidates(Use use, List<String> searchPath) {
    Map<List<Integer>, Candidate<Fit>> visible = new LinkedHashMap<>();
    for (PgFunction function :
        binding.catalog.functions(
            Origin.routineSchemas(use.name(), searchPath), use.name().getLast())) {
      Fit fit = fit(function, use);
      if (fit != null) {
        visible.merge(
            takes(fit),
            new Candidate<>(fit, takes(fit)),
            (earlier, later) ->
                earlier.routine().spread()
                        && earlier.routine().function().schema().equals(function.schema())
                    ? later
                    : earlier);
      }
    }
    return List.copyOf(visible.values());
  }

  private static @Nullable Fit fit(PgFunction function, Use use) {
    int count = function.argumentTypes().size();
    int positional = use.arguments().size() - use.names().size();
    List<Integer> positions = new ArrayList<>(IntStream.range(0, positional).boxed().toList());
    if (function.variadicElement() != 0 && !use.variadic() && use.arguments().size() >= count) {
      return use.names().isEmpty() ? new Fit(function, positions, true) : null;
    }
    for (String name : use.names()) {
      int position = function.argumentNames().indexOf(name);
      if (position < positional) {
        return null;
      }
      positions.add(position);
    }
    boolean complete = IntStream.range(0, required(function)).allMatch(positions::contains);
    return complete && positional <= count ? new Fit(function, positions, false) : null;
  }

  private static int required(PgFunction function) {
    return function.argumentTypes().size() - function.defaults().size();
  }

  private static List<Integer> takes(Fit fit) {
    List<Integer> declared = fit.function().argumentTypes();
    return fit.positions().stream()
        .map(position ->
            fit.spread() && position >= declared.size() - 1
                ? fit.function().variadicElement()
                : declared.get(position))
        .toList();
  }
}
