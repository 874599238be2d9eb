package px.optimizer.replica;

import java.util.List;
import java.util.stream.Stream;
import px.optimizer.Planning;
import px.optimizer.analysis.Projections;
import px.optimizer.cost.Estimator;
import px.plan.AggregateCall;
import px.plan.Capabilities;
import px.plan.Collation;
import px.plan.Column;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.JoinKind;
import px.plan.Plan;
import px.plan.Plans;
import px.plan.SessionSettings;
import px.plan.SortKey;

/**
 * The nanoseconds that the engine's operators spend on sending PostgreSQL values, for it to order,
 * evaluate or aggregate. That takes longer than most of PostgreSQL's own work on a row.
 */
final class AskingCosts {
  private static final double ASKED_ROW = 3000;

  private final Planning planning;
  private final Estimator estimator;
  private final Capabilities engine;
  private final SessionSettings settings;

  AskingCosts(Planning planning) {
    this.planning = planning;
    this.estimator = planning.estimator();
    this.engine = planning.environment().capabilities();
    this.settings = planning.environment().settings();
  }

  double ofAll(Plan plan) {
    return of(plan) + Plans.inputs(plan).stream().mapToDouble(this::ofAll).sum();
  }

  /** Of one operator without its inputs. */
  double of(Plan plan) {
    double rows =
        switch (plan) {
          // Later sort keys are looked at only where the first ties.
          case Plan.Sort sort -> ranked(sort.input(), first(sort.keys()));
          case Plan.Window window -> ranked(window.input(), first(window.order()));
          case Plan.Aggregate aggregate -> aggregated(aggregate);
          case Plan.Generate generate ->
              engine.generates(generate.call()) ? 0 : estimator.rows(generate.input());
          case Plan.Project project -> evaluated(project.input(), Plans.expressions(project));
          case Plan.Filter _, Plan.Join _ -> tested(plan);
          default -> 0;
        };
    return rows * ASKED_ROW;
  }

  private static Stream<Column> first(List<SortKey> keys) {
    return keys.stream().limit(1).map(SortKey::column);
  }

  private double ranked(Plan input, Stream<Column> columns) {
    return columns
        .filter(column -> !column.type().ordersNatively())
        .mapToDouble(column -> estimator.groups(input, List.of(column)))
        .filter(values -> values > Collation.MOST_REMEMBERED)
        .sum();
  }

  private double aggregated(Plan.Aggregate aggregate) {
    Stream<Column> compared =
        aggregate.calls().stream()
            .filter(AggregateCall::isExtreme)
            .map(call -> call.arguments().getFirst());
    long rare =
        aggregate.calls().stream().filter(call -> !engine.aggregates(call, settings)).count();
    return ranked(aggregate.input(), compared) + rare * estimator.rows(aggregate.input());
  }

  /** The terms that ask are taken to come after those that do not. */
  private double tested(Plan plan) {
    List<Expr> conditions = Plans.expressions(plan);
    if (conditions.stream().noneMatch(AskingCosts::asks)) {
      return 0;
    }
    Plan reaching =
        Plans.mapExpressions(
            plan,
            all -> Exprs.and(Exprs.conjuncts(all).stream().filter(term -> !asks(term)).toList()));
    return evaluated(reaching instanceof Plan.Join join ? pairsOf(join) : reaching, conditions);
  }

  private static Plan pairsOf(Plan.Join join) {
    return new Plan.Join(
        JoinKind.INNER, join.left(), join.right(), join.keys(), join.condition(), null);
  }

  /** Each is asked once for each distinct list of arguments. */
  private double evaluated(Plan rows, List<Expr> expressions) {
    double asked = 0;
    for (Expr expr : expressions) {
      if (expr instanceof Expr.Sql sql) {
        var arguments = new Projections(planning.columns());
        List<Column> columns = Plans.map(sql.arguments(), arguments::columnFor);
        asked += estimator.groups(arguments.over(rows), columns);
      }
      asked += evaluated(rows, Exprs.children(expr));
    }
    return asked;
  }

  private static boolean asks(Expr expr) {
    return Exprs.any(expr, Expr.Sql.class::isInstance);
  }
}
