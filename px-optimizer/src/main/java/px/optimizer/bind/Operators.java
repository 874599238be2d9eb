package px.optimizer.bind;

import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import px.catalog.Catalog;
import px.catalog.PgFunction;
import px.catalog.PgOperator;
import px.catalog.Unsupported;
import px.optimizer.bind.Overloads.Candidate;
import px.plan.Collation;
import px.plan.Comparison;
import px.plan.Expr;
import px.plan.Kind;
import px.plan.Routine;
import px.plan.Type;

/** Resolves operators, and tells the comparisons that the optimizer can reason about. */
final class Operators {
  private static final Map<String, Comparison> COMPARISONS =
      Arrays.stream(Comparison.values()).collect(Collectors.toMap(Comparison::symbol, c -> c));
  private static final Set<Kind> LOCAL_TIMES = Set.of(Kind.DATE, Kind.TIMESTAMP);

  /** An operator with its operands converted to what it takes. */
  record Resolved(PgOperator operator, List<Expr> operands, Type result) {}

  private record Use(List<String> name, List<String> searchPath, List<Integer> types) {}

  private final Binding binding;
  private final Map<Use, Candidate<PgOperator>> chosen = new HashMap<>();

  Operators(Binding binding) {
    this.binding = binding;
  }

  /** An operator of {@code pg_catalog}, for what the binder itself adds to a query. */
  Expr builtIn(String symbol, Expr left, Expr right) {
    return apply(resolve(List.of(symbol), Origin.BUILT_IN, List.of(left, right)));
  }

  Resolved resolve(List<String> name, List<String> searchPath, List<Expr> operands) {
    Candidate<PgOperator> found =
        chosen.computeIfAbsent(new Use(name, searchPath, Oids.of(operands)), this::choose);
    PgOperator operator = found.routine();
    if (!Catalog.isBuiltIn(operator.oid())) {
      throw new Unsupported(
          "operator %s.%s is not built into PostgreSQL"
              .formatted(operator.schema(), operator.name()));
    }
    Overloads.Converted converted = binding.overloads.convert(operands, found.takes());
    Type result = binding.types.of(converted.polymorphism().resolve(operator.result()));
    return new Resolved(operator, converted.arguments(), result);
  }

  Expr apply(Resolved resolved) {
    PgOperator operator = resolved.operator();
    PgFunction function = binding.catalog.function(operator.function());
    Routine routine = binding.routines.operator(function, operator.name());
    Expr left = resolved.operands().getFirst();
    Expr right = resolved.operands().getLast();
    Comparison comparison = COMPARISONS.get(operator.name());
    if (comparison != null) {
      List<Expr> sides = List.of(asInstantBeside(left, right), asInstantBeside(right, left));
      if (isDefaultComparison(operator, sides.getFirst().type(), sides.getLast().type())) {
        sides = binding.collations.unify(sides, binding.collations.derive(sides));
        return new Expr.Compare(comparison, sides.getFirst(), sides.getLast());
      }
    }
    Expr.Call call = binding.routines.call(routine, resolved.operands(), resolved.result());
    return definition(function, call).orElse(call);
  }

  /** What PostgreSQL computes an operator as, where that is made of ones that the engine knows. */
  private Optional<Expr> definition(PgFunction function, Expr.Call call) {
    Expr first = call.arguments().getFirst();
    Expr last = call.arguments().getLast();
    Collation collation = call.collation();
    return switch (function.name()) {
      case "textanycat", "anytextcat" -> Optional.of(builtIn("||", asText(first), asText(last)));
      // One cached lower(x) then serves every pattern.
      case "texticlike", "texticnlike" ->
          collation == null || !collation.deterministic() || !ConstantFolder.isConstant(last)
              ? Optional.empty()
              : Optional.of(
                  builtIn(
                      function.name().equals("texticlike") ? "~~" : "!~~",
                      lower(first, collation),
                      lower(last, collation)));
      default ->
          function.language().equals("sql") && "+".equals(call.routine().operator())
              ? Optional.of(builtIn("+", last, first))
              : Optional.empty();
    };
  }

  private Expr lower(Expr text, Collation collation) {
    return binding.functions.builtIn("lower", List.of(binding.collations.state(text, collation)));
  }

  private Expr asText(Expr value) {
    return binding.coercions.explicit(value, binding.types.text());
  }

  /** Converting a constant once gives the same answer as comparing across types in each row. */
  private Expr asInstantBeside(Expr value, Expr other) {
    return other.type().kind() == Kind.TIMESTAMPTZ
            && LOCAL_TIMES.contains(value.type().kind())
            && ConstantFolder.isConstant(value)
        ? binding.coercions.implicit(value, Oids.TIMESTAMPTZ)
        : value;
  }

  private boolean isDefaultComparison(PgOperator operator, Type left, Type right) {
    if (left.kind() != Kind.OPAQUE) {
      return left.kind().sameFamily(right.kind())
          || (LOCAL_TIMES.contains(left.kind()) && LOCAL_TIMES.contains(right.kind()));
    }
    PgOperator ordering =
        operator.name().equals("<>") && operator.negator() != 0
            ? binding.catalog.operator(operator.negator())
            : operator;
    return left.oid() == right.oid()
        && ordering.strategy(binding.catalog.type(left.oid()).btreeFamily()).isPresent();
  }

  private Candidate<PgOperator> choose(Use use) {
    String name = use.name().getLast();
    List<PgOperator> named =
        binding.catalog.operators(Origin.routineSchemas(use.name(), use.searchPath()), name);
    boolean builtIn =
        !named.isEmpty()
            && named.stream().allMatch(operator -> Catalog.isBuiltIn(operator.oid()))
            && use.types().stream().allMatch(Catalog::isBuiltIn);
    return builtIn
        ? binding.catalog.derive(
            new Use(List.of(name), Origin.BUILT_IN, use.types()), () -> choose(use, named))
        : choose(use, named);
  }

  private Candidate<PgOperator> choose(Use use, List<PgOperator> named) {
    List<Integer> actual = use.types();
    Map<List<Integer>, Candidate<PgOperator>> visible = new LinkedHashMap<>();
    for (PgOperator operator : named) {
      List<Integer> takes =
          operator.left() == 0
              ? List.of(operator.right())
              : List.of(operator.left(), operator.right());
      if (takes.size() == actual.size()) {
        visible.putIfAbsent(takes, new Candidate<>(operator, takes));
      }
    }
    List<Candidate<PgOperator>> candidates = List.copyOf(visible.values());
    // A literal is first tried as the other side's type.
    int known = actual.getFirst() == Oids.UNKNOWN ? actual.getLast() : actual.getFirst();
    List<Integer> assumed = actual.stream().map(oid -> oid == Oids.UNKNOWN ? known : oid).toList();
    return binding
        .overloads
        .exact(candidates, assumed)
        .or(() -> binding.overloads.best(candidates, actual))
        .orElseThrow(
            () -> new Unsupported("px could not resolve operator " + use.name().getLast()));
  }
}
