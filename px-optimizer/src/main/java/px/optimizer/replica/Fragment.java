package px.optimizer.replica;

import com.google.common.math.LongMath;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import px.optimizer.Planning;
import px.optimizer.analysis.Facts;
import px.optimizer.analysis.TwoStages;
import px.optimizer.cost.Estimator;
import px.optimizer.cost.PostgresCosts;
import px.optimizer.sql.PlanSql;
import px.plan.JoinKind;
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
  private static final double ROWS_TO_DIVIDE = 200;

  /**
   * Each leaf has several statements on each node, and the next leaf waits for the last of them.
   */
  private static final double START = 4 * PostgresCosts.STATEMENTS;

  /** The cheapest that stands in for this plan. */
  static Optional<Fragment> of(Plan plan, Planning planning) {
    return all(plan, planning)
        .min(Comparator.comparingDouble(fragment -> fragment.computing(planning)));
  }

  /** One for each scan that could drive the plan. */
  static Stream<Fragment> all(Plan plan, Planning planning) {
    return switch (plan) {
      case Plan.Aggregate aggregate
          when aggregate.step() == Plan.Aggregate.Step.SINGLE
              && TwoStages.canSplit(aggregate.calls()) -> {
        TwoStages stages = TwoStages.of(aggregate, planning.columns());
        yield partial(stages.partial(), stages.last());
      }
      case Plan.Sort sort when sort.limit() != Plan.Limit.ALL -> partial(sort, sort);
      case Plan.Limit limit when limit.count() != Plan.Limit.ALL ->
          partial(
              new Plan.Limit(
                  limit.input(), 0, LongMath.saturatedAdd(limit.offset(), limit.count())),
              limit);
      default -> drivers(plan).map(driver -> new Fragment(plan, driver, UnaryOperator.identity()));
    };
  }

  private static Stream<Fragment> partial(Plan first, Plan last) {
    return drivers(Plans.inputs(first).getFirst())
        .map(driver -> new Fragment(first, driver, rows -> Plans.withInputs(last, List.of(rows))));
  }

  private static Stream<Plan.Scan> drivers(Plan plan) {
    return switch (plan) {
      case Plan.Scan scan -> Stream.of(scan);
      case Plan.Aggregate aggregate when aggregate.step() == Plan.Aggregate.Step.PARTIAL ->
          drivers(aggregate.input());
      case Plan.Filter _, Plan.Project _ -> drivers(Plans.inputs(plan).getFirst());
      case Plan.Join join -> {
        JoinKind kind = join.kind();
        boolean byLeft =
            kind.outputsLeft() && !kind.keepsUnmatchedRight() && isRepeatable(join.right());
        boolean byRight =
            kind.outputsRight() && !kind.keepsUnmatchedLeft() && isRepeatable(join.left());
        yield Stream.concat(
            byLeft ? drivers(join.left()) : Stream.of(),
            byRight ? drivers(join.right()) : Stream.of());
      }
      default -> Stream.of();
    };
  }

  /**
   * Every statement computes the other side of a join for itself, and all must agree. None could
   * narrow a grouping there to the partners of its own rows.
   */
  private static boolean isRepeatable(Plan side) {
    return !Plans.any(side, node -> !Facts.isRepeatable(node) || node instanceof Plan.Aggregate);
  }

  /** One node's time. */
  double cost(Planning planning) {
    return overhead(planning) + computing(planning);
  }

  /** The part of it that goes into starting the statements and sending their rows. */
  double overhead(Planning planning) {
    double sending =
        PostgresCosts.sending(planning.estimator().rows(pushed), pushed.outputs().size());
    return START * driver.leaves().size() + sending / planning.nodes();
  }

  /** On the busiest node, which is left with everything if the driver has but a few rows. */
  private double computing(Planning planning) {
    boolean divides = planning.estimator().rows(driver) >= ROWS_TO_DIVIDE * planning.nodes();
    return computing(pushed, planning) / (divides ? planning.nodes() : 1);
  }

  /**
   * The work of all statements for a part that holds the driver. Each of them computes the other
   * side of a join in full, unless an index finds the partners of its own rows.
   */
  private double computing(Plan plan, Planning planning) {
    Estimator estimator = planning.estimator();
    if (plan instanceof Plan.Scan scan) {
      // An index cannot find a range of blocks, so each statement would go through all of it.
      return Math.min(
          PostgresCosts.scanning(scan, estimator),
          PostgresCosts.of(scan, estimator) * planning.nodes());
    }
    if (!(plan instanceof Plan.Join join)) {
      return PostgresCosts.of(plan, estimator)
          + Plans.inputs(plan).stream().mapToDouble(input -> computing(input, planning)).sum();
    }
    boolean byLeft = Plans.any(join.left(), node -> Plans.isSameInstance(node, driver));
    Plan driving = byLeft ? join.left() : join.right();
    Plan other = byLeft ? join.right() : join.left();
    double whole =
        PostgresCosts.ofAll(other, estimator) * statements(planning)
            + PostgresCosts.of(join, estimator);
    return computing(driving, planning)
        + Math.min(whole, PostgresCosts.lookingUp(join, driving, other, estimator));
  }

  private int statements(Planning planning) {
    return planning.nodes() * planning.environment().cores().own() * driver.leaves().size();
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
      int position = Plans.scans(pushed).indexOf(driver);
      Plan.ReplicaSql sql =
          PlanSql.driven(
              source, planning.environment().catalog(), Plans.scans(source).get(position), leaf);
      sql =
          new Plan.ReplicaSql(
              sql.fragments(),
              leaf,
              sql.driverAlias(),
              sql.wholeTables(),
              sql.outputs(),
              statements.isEmpty() ? warms : List.of(),
              /* parallel= */ false);
      planning.estimator().standsFor(sql, source);
      statements.add(sql);
    }
    return finish.apply(
        statements.size() == 1
            ? statements.getFirst()
            : new Plan.Append(statements, pushed.outputs()));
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
