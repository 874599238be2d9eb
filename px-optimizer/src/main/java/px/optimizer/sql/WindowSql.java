package px.optimizer.sql;

import java.util.List;
import java.util.Locale;
import px.plan.Plan;
import px.plan.Plans;
import px.plan.WindowCall;

/** Writes the functions of a window as SQL, for {@link PlanSql}. */
final class WindowSql {
  private WindowSql() {}

  /** The items of a select list. */
  static String calls(Plan.Window window) {
    List<String> partition = Plans.map(window.partition(), PlanSql::text);
    String layout =
        (partition.isEmpty() ? "" : "PARTITION BY " + String.join(", ", partition))
            + PlanSql.orderBy(window.order());
    return String.join(
        ", ",
        Plans.map(
            window.calls(), call -> call(call, layout) + " AS " + PlanSql.name(call.output())));
  }

  private static String call(WindowCall call, String layout) {
    return switch (call) {
      case WindowCall.Aggregated aggregated ->
          AggregateSql.text(aggregated.call(), over(layout, aggregated.frame()));
      case WindowCall.BuiltIn builtIn ->
          "pg_catalog.%s(%s)%s"
              .formatted(
                  builtIn.function().name().toLowerCase(Locale.ROOT),
                  String.join(", ", Plans.map(builtIn.arguments(), PlanSql::text)),
                  over(layout, builtIn.frame()));
    };
  }

  private static String over(String layout, WindowCall.Frame frame) {
    String exclusion =
        frame.exclusion() == WindowCall.Exclusion.NONE
            ? ""
            : " EXCLUDE " + frame.exclusion().name().replace('_', ' ');
    return " OVER (%s %s BETWEEN %s AND %s%s)"
        .formatted(
            layout,
            frame.unit(),
            bound(frame.start(), "PRECEDING"),
            bound(frame.end(), "FOLLOWING"),
            exclusion);
  }

  /** Takes the direction in which this end of a frame can be unbounded. */
  private static String bound(WindowCall.Bound bound, String outward) {
    return switch (bound) {
      case WindowCall.Bound.Unbounded _ -> "UNBOUNDED " + outward;
      case WindowCall.Bound.Current _ -> "CURRENT ROW";
      case WindowCall.Bound.Offset(long distance) when distance == 0 -> "0 " + outward;
      case WindowCall.Bound.Offset(long distance) ->
          Math.abs(distance) + (distance < 0 ? " PRECEDING" : " FOLLOWING");
      case WindowCall.Bound.Value _ -> throw PlanSql.noSql();
    };
  }
}
