package px.optimizer.sql;

import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import px.catalog.Catalog;
import px.catalog.Unsupported;
import px.plan.AggregateCall;
import px.plan.Collation;
import px.plan.Column;
import px.plan.Kind;
import px.plan.Type;

/** Writes an aggregate of a plan as SQL, for {@link PlanSql}. */
final class AggregateSql {

  private final String over;

  private AggregateSql(String over) {
    this.over = over;
  }

  static String text(AggregateCall call) {
    return text(call, "");
  }

  /** Takes the OVER clause of an aggregate over a window. */
  static String text(AggregateCall call, String over) {
    return new AggregateSql(over).write(call);
  }

  private String write(AggregateCall call) {
    Type type = call.output().type();
    List<String> arguments = call.arguments().stream().map(PlanSql::text).toList();
    boolean bool = type.kind() == Kind.BOOL;
    String value =
        switch (call.function()) {
          case COUNT -> call("pg_catalog.count", arguments, call);
          case SUM_OF_COUNTS -> "COALESCE(" + call("pg_catalog.sum", arguments, call) + ", 0)";
          case SUM -> {
            // Exact sums can be widened afterwards; floats must be added in the wider type.
            String widen = type.kind().isFloat() ? "::" + type.sqlName() : "";
            yield call("pg_catalog.sum", List.of(arguments.getFirst() + widen), call);
          }
          case MIN -> call(bool ? "pg_catalog.bool_and" : "pg_catalog.min", arguments, call);
          case MAX -> call(bool ? "pg_catalog.bool_or" : "pg_catalog.max", arguments, call);
          case ANY_VALUE -> anyValue(arguments.getFirst(), call);
          case MOMENTS -> throw new Unsupported("moments have no SQL");
          case OTHER -> other(arguments, call);
        };
    return "(" + value + ")::" + type.sqlName();
  }

  /** Not every type has a minimum, but every type's text has. */
  private String anyValue(String argument, AggregateCall call) {
    return switch (call.output().type().kind()) {
      case BOOL -> call("pg_catalog.bool_and", List.of(argument), call);
      case UUID, BYTEA, OPAQUE -> {
        String text =
            "CASE WHEN %1$s IS DISTINCT FROM NULL THEN pg_catalog.concat(%1$s) END COLLATE %2$s"
                .formatted(argument, Collation.C.sqlName());
        if (!Catalog.isBuiltIn(call.output().type().oid())) {
          throw new Unsupported("a replica cannot pick a value of a user-defined type");
        }
        yield call("pg_catalog.min", List.of(text), call);
      }
      default -> call("pg_catalog.min", List.of(argument), call);
    };
  }

  private String other(List<String> arguments, AggregateCall call) {
    String function = ExprSql.function(Objects.requireNonNull(call.routine()));
    if (!call.withinGroup()) {
      return call(function, arguments, call);
    }
    String direct =
        call.directArguments().stream().map(PlanSql::text).collect(Collectors.joining(", "));
    return "%s(%s) WITHIN GROUP (%s)%s"
        .formatted(function, direct, PlanSql.orderBy(call.order()), filter(call));
  }

  private String call(String function, List<String> arguments, AggregateCall call) {
    return "%s(%s%s%s)%s%s"
        .formatted(
            function,
            call.distinct() ? "DISTINCT " : "",
            arguments.isEmpty() ? "*" : String.join(", ", arguments),
            PlanSql.orderBy(call.order()),
            filter(call),
            over);
  }

  private static String filter(AggregateCall call) {
    Column filter = call.filter();
    return filter == null ? "" : " FILTER (WHERE " + PlanSql.text(filter) + ")";
  }
}
