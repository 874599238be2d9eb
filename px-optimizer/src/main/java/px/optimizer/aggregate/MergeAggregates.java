package px.optimizer.aggregate;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import px.optimizer.Planning;
import px.optimizer.analysis.Facts;
import px.optimizer.analysis.Projections;
import px.plan.AggregateCall;
import px.plan.Column;
import px.plan.Expr;
import px.plan.Plan;
import px.plan.Plans;

/**
 * Computes equal aggregates once. A count of a column that is never NULL is a count of rows, and
 * DISTINCT changes no minimum or maximum.
 */
public final class MergeAggregates {
  private MergeAggregates() {}

  public static Plan apply(Plan root, Planning planning) {
    return Plans.rewrite(
        root,
        node ->
            node instanceof Plan.Aggregate aggregate ? merge(aggregate, planning.facts()) : node);
  }

  private static Plan merge(Plan.Aggregate aggregate, Facts facts) {
    Map<Column, Expr> definitions =
        aggregate.input() instanceof Plan.Project project
            ? Projections.definitions(project)
            : Map.of();
    Map<Expr, Column> firstHolder = new HashMap<>();
    UnaryOperator<Column> canonical =
        column ->
            firstHolder.computeIfAbsent(definitions.getOrDefault(column, column), _ -> column);
    Map<AggregateCall, AggregateCall> distinct = new LinkedHashMap<>();
    List<Plan.Assignment> repeated = new ArrayList<>();
    for (AggregateCall original : aggregate.calls()) {
      AggregateCall call =
          simplified(
              original, canonical, argument -> facts.isNeverNull(aggregate.input(), argument));
      AggregateCall earlier = distinct.putIfAbsent(signature(call), call);
      if (earlier != null) {
        repeated.add(new Plan.Assignment(call.output(), earlier.output()));
      }
    }
    return Plans.extend(
        new Plan.Aggregate(
            aggregate.input(), aggregate.keys(), List.copyOf(distinct.values()), aggregate.step()),
        repeated);
  }

  private static AggregateCall simplified(
      AggregateCall call, UnaryOperator<Column> canonical, Predicate<Column> neverNull) {
    AggregateCall.Function function = call.function();
    if (function == AggregateCall.Function.OTHER) {
      return call;
    }
    boolean distinct = call.distinct() && !call.isExtreme();
    boolean countsRows =
        function == AggregateCall.Function.COUNT
            && !distinct
            && call.arguments().stream().allMatch(neverNull);
    boolean orderMatters = call.output().type().kind().isFloat();
    return new AggregateCall(
        call.output(),
        function,
        null,
        countsRows ? List.of() : Plans.map(call.arguments(), canonical),
        distinct,
        call.filter() == null ? null : canonical.apply(call.filter()),
        orderMatters ? call.order() : List.of(),
        false,
        List.of());
  }

  /** Equal for calls that give equal results. */
  static AggregateCall signature(AggregateCall call) {
    return call.withOutput(new Column(-call.output().type().oid(), "", call.output().type()));
  }
}
