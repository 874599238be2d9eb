package px.optimizer.bind;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import px.catalog.Catalog;
import px.catalog.PgFunction;
import px.catalog.Unsupported;
import px.plan.Expr;
import px.plan.Routine;
import px.plan.Type;

/** Makes calls, and decides which functions px may run at all. */
final class Routines {
  /** Stable only because they read the settings that go to the workers with each query. */
  private static final Pattern READS_ONLY_SETTINGS =
      Pattern.compile(
          "(date|timestamp|timestamptz)(_(?!in$).*)?|time|timezone|extract|make_timestamptz|overlaps"
              + "|generate_series|to_(char|date|number|timestamp)|concat|concat_ws|format"
              + "|array_to_string|quote_(literal|nullable)|money|numeric|length|convert(_from|_to)?"
              + "|to_jsonb?|array_to_json|jsonb?_build_(array|object)|jsonb?_(object_)?agg.*");

  /** These look at an argument's declared type or storage, or at the backend that runs them. */
  private static final Pattern INTROSPECTS =
      Pattern.compile("(?!pg_(lsn|size_|backend_pid))(pg_|txid_).*");

  private static final Set<String> IGNORE_COLLATION = Set.of("textcat", "concat", "concat_ws");

  private final Collations collations;
  private final Set<Integer> used = new LinkedHashSet<>();

  Routines(Collations collations) {
    this.collations = collations;
  }

  Set<Integer> used() {
    return Set.copyOf(used);
  }

  Expr.Call call(Routine routine, List<Expr> arguments, Type result) {
    requireBuiltInTypesForJson(routine, arguments);
    Collations.Derived derived = collations.derive(arguments);
    if (!IGNORE_COLLATION.contains(routine.name())) {
      derived = derived.required();
    }
    return collations.mark(
        new Expr.Call(routine, arguments, derived.applyTo(result), derived.collation()), derived);
  }

  Routine function(PgFunction function, boolean variadicArray) {
    return routine(function, null, false, variadicArray);
  }

  Routine operator(PgFunction function, String symbol) {
    return routine(function, symbol, false, false);
  }

  Routine cast(PgFunction function) {
    return routine(function, null, true, false);
  }

  /** For a call that is not constant, and so cannot be left to the client's backend. */
  static void requireRunsOnWorkers(Routine routine) {
    // A time of day is moved to a zone by the offset that the zone has today.
    boolean readsClock =
        routine.source().equals("timetz_zone") || routine.source().equals("timetz_at_local");
    if (routine.stable()
        && (readsClock || !READS_ONLY_SETTINGS.matcher(routine.name()).matches())) {
      throw new Unsupported(
          "function %s() depends on the session, and its arguments are not constant"
              .formatted(routine.name()));
    }
  }

  /** To write any other type as JSON, PostgreSQL looks for a cast, which may be anyone's code. */
  static void requireBuiltInTypesForJson(Routine routine, List<Expr> arguments) {
    if (routine.name().contains("json")
        && !Oids.of(arguments).stream().allMatch(Catalog::isBuiltIn)) {
      throw new Unsupported(routine.name() + "() is given a value of a user-defined type");
    }
  }

  private Routine routine(
      PgFunction function, @Nullable String operator, boolean cast, boolean variadicArray) {
    if (!function.builtIn()) {
      throw new Unsupported(
          "function %s.%s() is not built into PostgreSQL"
              .formatted(function.schema(), function.name()));
    }
    if (function.volatility() == PgFunction.Volatility.VOLATILE) {
      throw new Unsupported("function %s() is volatile".formatted(function.name()));
    }
    if (INTROSPECTS.matcher(function.name()).matches()) {
      throw new Unsupported("function %s() inspects the server".formatted(function.name()));
    }
    used.add(function.oid());
    return new Routine(
        function.oid(),
        function.name(),
        function.source(),
        function.strict(),
        function.volatility() == PgFunction.Volatility.STABLE,
        operator,
        cast,
        variadicArray);
  }
}
