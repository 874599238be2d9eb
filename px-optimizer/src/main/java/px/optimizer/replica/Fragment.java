package px.optimizer.replica;

import com.google.common.math.LongMath;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import px.optimizer.Planning;
import px.optimizer.analysis.TwoStages;
import px.optimizer.cost.Estimator;
import px.optimizer.cost.PostgresCosts;
import px.optimizer.sql.PlanSql;
import px.plan.Plan;
import px.plan.Plans;

/**
 * A piece of a plan that replicas can compute block range by block range of one table, the driver:
 * each row of the result stems from one row of the driver, or is a partial result.
 *
 * @param pushed what the replicas compute
 * @param finish what the engine does with their rows
 */
record Fragment(Plan pushed, Plan.Scan driver, UnaryOperator<Plan> finish) {
  /** The one that stands in for this plan, driven by its largest table that can drive. */
  static Optional<Fragment> of(Plan plan, Planning planning) {
    return switch (plan) {
      case Plan.Aggregate aggregate
          when aggregate.step() == Plan.Aggregate.Step.SINGLE
              && TwoStages.canSplit(aggregate.calls()) -> {
        TwoStages stages = TwoStages.of(aggregate, planning.columns());
        yield partial(stages.partial(), stages.last(), planning);
      }
      case Plan.Sort sort when sort.limit() != Plan.Limit.ALL -> partial(sort, sort, planning);
      case Plan.Limit limit when limit.count() != Plan.Limit.ALL ->
          partial(
              new Plan.Limit(
                  limit.input(), 0, LongMath.saturatedAdd(limit.offset(), limit.count())),
              limit,
              planning);
      default ->
          driverOf(plan, planning)
              .map(driver -> new Fragment(plan, driver, UnaryOperator.identity()));
    };
  }

  private static Optional<Fragment> partial(Plan first, Plan last, Planning planning) {
    return driverOf(Plans.inputs(first).getFirst(), planning)
        .map(driver -> new Fragment(first, driver, rows -> Plans.withInputs(last, List.of(rows))));
  }

  private static Optional<Plan.Scan> driverOf(Plan plan, Planning planning) {
    return drivers(plan).max(Comparator.comparingDouble(planning.estimator().tables()::rows));
  }

  private static Stream<Plan.Scan> drivers(Plan plan) {
    return switch (plan) {
      case Plan.Scan scan -> Stream.of(scan);
      case Plan.Aggregate aggregate when aggregate.step() == Plan.Aggregate.Step.PARTIAL ->
          drivers(aggregate.input());
      case Plan.Filter _, Plan.Project _ -> drivers(Plans.inputs(plan).getFirst());
      case Plan.Join join ->
          Stream.concat(
              join.kind().outputsLeft() && !join.kind().keepsUnmatchedRight()
                  ? drivers(join.left())
                  : Stream.of(),
              join.kind().outputsRight() && !join.kind().keepsUnmatchedLeft()
                  ? drivers(join.right())
                  : Stream.of());
      default -> Stream.of();
    };
  }

  /** One node's time. What does not involve the driver, each node does in full. */
  double cost(Planning planning) {
    Estimator estimator = planning.estimator();
    double repeated = repeated(pushed, estimator) * driver.leaves().size();
    double divided = PostgresCosts.ofAll(pushed, estimator) - repeated(pushed, estimator);
    double computing =
        Math.min(
            repeated + divided / planning.nodes(),
            planning.environment().primaryCost()
                * PostgresCosts.COST_UNIT
                * driver.leaves().size());
    return PostgresCosts.STATEMENTS
        + computing
        + PostgresCosts.sending(estimator.rows(pushed), pushed.outputs().size()) / planning.nodes();
  }

  private double repeated(Plan plan, Estimator estimator) {
    if (!Plans.any(plan, node -> Plans.isSameInstance(node, driver))) {
      return PostgresCosts.ofAll(plan, estimator);
    }
    return Plans.inputs(plan).stream().mapToDouble(input -> repeated(input, estimator)).sum();
  }

  /**
   * A statement for each leaf of the driver.
   *
   * @param warms the scans whose fields the cache should fill with
   * @throws Unsupported if the piece has no SQL
   */
  Plan write(Planning planning, List<Plan.Scan> warms) {
    List<Plan> statements = new ArrayList<>();
    for (int leaf : driver.leaves()) {
      Plan part = drivenBy(pushed, leaf);
      Plan source = driver.leaves().size() == 1 ? part : planning.copy(part).plan();
      int position = scansOf(pushed).indexOf(driver);
      Plan.ReplicaSql sql =
          PlanSql.driven(
              source, planning.environment().catalog(), scansOf(source).get(position), leaf);
      sql =
          new Plan.ReplicaSql(
              sql.fragments(),
              leaf,
              sql.driverAlias(),
              sql.wholeTables(),
              sql.outputs(),
              statements.isEmpty() ? warms : List.of());
      planning.estimator().standsFor(sql, source);
      statements.add(sql);
    }
    return finish.apply(
        statements.size() == 1
            ? statements.getFirst()
            : new Plan.Append(statements, pushed.outputs()));
  }

  static List<Plan.Scan> scansOf(Plan plan) {
    List<Plan.Scan> scans = new ArrayList<>();
    Plans.forEach(
        plan,
        node -> {
          if (node instanceof Plan.Scan scan) {
            scans.add(scan);
          }
        });
    return scans;
  }

  /** The plan with every scan reading all rows. */
  static Plan readingAll(Plan plan) {
    return Plans.rewrite(
        plan,
        node -> node instanceof Plan.Scan scan ? Plans.scanOf(scan, scan.leaves(), true) : node);
  }

  private Plan drivenBy(Plan plan, int leaf) {
    if (Plans.isSameInstance(plan, driver)) {
      return Plans.scanOf(driver, List.of(leaf), false);
    }
    return plan instanceof Plan.Scan
        ? readingAll(plan)
        : Plans.mapInputs(plan, input -> drivenBy(input, leaf));
  }
}
