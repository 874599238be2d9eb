package px.optimizer.analysis;

import java.util.List;
import org.jspecify.annotations.Nullable;
import px.catalog.Catalog;
import px.catalog.PgFunction;
import px.plan.Expr;
import px.plan.Routine;
import px.plan.Type;

/** Calls of immutable built-in functions that a rewrite brings in. */
public record BuiltIns(Catalog catalog) {
  /** The value itself if it is of that kind already. */
  public Expr cast(Expr value, Type type) {
    if (value.type().kind() == type.kind()) {
      return value;
    }
    PgFunction function =
        catalog.function(catalog.cast(value.type().oid(), type.oid()).orElseThrow().function());
    return new Expr.Call(routine(function, null), List.of(value), type, null);
  }

  /** An operator, by the name of its function, whose result has the type of its left side. */
  public Expr operator(Expr left, String name, String symbol, Expr right) {
    PgFunction function = catalog.functions(List.of("pg_catalog"), name).getFirst();
    return new Expr.Call(
        routine(function, symbol), List.of(left, right), left.type().withTypmod(-1), null);
  }

  private static Routine routine(PgFunction function, @Nullable String symbol) {
    return new Routine(
        function.oid(),
        function.name(),
        function.source(),
        function.strict(),
        false,
        symbol,
        symbol == null,
        false);
  }
}
