package px.optimizer.cost;

import java.util.ArrayList;
import java.util.List;
import px.optimizer.analysis.Equality;
import px.optimizer.analysis.Subqueries;
import px.plan.Column;
import px.plan.Comparison;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.Plan;
import px.plan.Plans;

/** What PostgreSQL takes for the same operators, in nanoseconds of one core. */
public final class PostgresCosts {
  /** Planning and starting the statements of one piece of SQL. */
  public static final double STATEMENTS = 1_000_000;

  /** For each unit of the costs in PostgreSQL's own EXPLAIN. */
  public static final double COST_UNIT = 3000;

  private static final double SCANNED_ROW = 80;
  private static final double SCANNED_VALUE = 10;
  private static final double INDEXED_ROW = 1500;
  private static final double EXPRESSION = 30;
  private static final double BUILT_ROW = 150;
  private static final double PROBED_ROW = 60;
  private static final double GROUPED_ROW = 60;
  private static final double SENT_ROW = 400;
  private static final double SENT_VALUE = 80;
  private static final double PACKED_VALUE = 40;

  private PostgresCosts() {}

  /** Of an operator and its inputs, with an index for each join that gains by one. */
  public static double ofAll(Plan plan, Estimator estimator) {
    Double cost = estimator.knownPostgresCosts.get(plan);
    if (cost == null) {
      cost = cheapest(plan, estimator);
      estimator.knownPostgresCosts.put(plan, cost);
    }
    return cost;
  }

  private static double cheapest(Plan plan, Estimator estimator) {
    List<Double> inputs = Plans.map(Plans.inputs(plan), input -> ofAll(input, estimator));
    double cost = of(plan, estimator) + inputs.stream().mapToDouble(Double::doubleValue).sum();
    if (plan instanceof Plan.Join join) {
      if (!join.kind().keepsUnmatchedRight()) {
        cost =
            Math.min(
                cost, inputs.getFirst() + lookingUp(join, join.left(), join.right(), estimator));
      }
      if (!join.kind().keepsUnmatchedLeft()) {
        cost =
            Math.min(
                cost, inputs.getLast() + lookingUp(join, join.right(), join.left(), estimator));
      }
    }
    return cost;
  }

  /** Of reading so many rows out of a table, into the form that the engine scans. */
  public static double copying(double rows, double columns) {
    return rows * (SCANNED_ROW + (SCANNED_VALUE + PACKED_VALUE) * columns) + sending(rows, columns);
  }

  /** Of a scan that uses no index. */
  public static double scanning(Plan.Scan scan, Estimator estimator) {
    return estimator.tables().rows(scan) * (SCANNED_ROW + SCANNED_VALUE * scan.fields().size());
  }

  /** Of writing a result and reading it. */
  public static double sending(double rows, double columns) {
    return rows * (SENT_ROW + SENT_VALUE * columns);
  }

  /** Of joining by an index on the other side's key; infinite if it has none. */
  public static double lookingUp(Plan.Join join, Plan outer, Plan other, Estimator estimator) {
    double least = Double.POSITIVE_INFINITY;
    List<Column> keys = Subqueries.readBy(Plans.mapExpressions(join, _ -> Exprs.TRUE));
    List<Plan.Scan> scans = joinedScans(other);
    for (Plan.Scan scan : scans) {
      for (Plan.Field field : scan.fields()) {
        if (keys.contains(field.column()) && estimator.tables().leadsIndex(scan, field)) {
          double found =
              estimator.tables().rows(scan) / estimator.tables().spread(scan, field).distinct();
          least =
              Math.min(least, estimator.rows(outer) * (1 + found) * INDEXED_ROW / 2 * scans.size());
        }
      }
    }
    return least;
  }

  /** Those that a key from outside can reach. */
  private static List<Plan.Scan> joinedScans(Plan plan) {
    return switch (plan) {
      case Plan.Scan scan -> List.of(scan);
      case Plan.Filter _, Plan.Project _, Plan.Join _ ->
          Plans.inputs(plan).stream().flatMap(input -> joinedScans(input).stream()).toList();
      default -> List.of();
    };
  }

  /** Of one operator without its inputs. */
  public static double of(Plan plan, Estimator estimator) {
    List<Plan> inputs = Plans.inputs(plan);
    double in = inputs.isEmpty() ? 0 : estimator.rows(inputs.getFirst());
    return switch (plan) {
      case Plan.Scan scan ->
          Math.min(
              scanning(scan, estimator),
              estimator.tables().rows(scan) * INDEXED_ROW * indexedShare(scan, estimator));
      case Plan.Project project -> in * EXPRESSION * Subqueries.definedBy(project).size();
      case Plan.Join join -> {
        double built = estimator.rows(join.right());
        yield join.keys().isEmpty() ? in * built * EXPRESSION : in * PROBED_ROW + built * BUILT_ROW;
      }
      case Plan.Aggregate aggregate -> in * (GROUPED_ROW + EXPRESSION * aggregate.calls().size());
      case Plan.Sort _ -> in * EXPRESSION * Math.log(estimator.rows(plan) + 2);
      case Plan.Window window ->
          in * (EXPRESSION * Math.log(in + 2) + GROUPED_ROW * window.calls().size());
      default -> in * EXPRESSION;
    };
  }

  /** The least share of the table that a btree index narrows the scan to. */
  private static double indexedShare(Plan.Scan scan, Estimator estimator) {
    double least = 1;
    for (Plan.Field field : scan.fields()) {
      List<Expr> bounds = new ArrayList<>(Exprs.conjuncts(scan.filter()));
      bounds.removeIf(term -> !isBound(term, field.column()));
      if (!bounds.isEmpty() && estimator.tables().leadsIndex(scan, field)) {
        least = Math.min(least, estimator.shareOf(scan, Exprs.and(bounds)));
      }
    }
    return least;
  }

  private static boolean isBound(Expr term, Column column) {
    return switch (term) {
      case Expr.Compare(Comparison operator, Expr value, Expr.Const _) ->
          (operator == Comparison.EQUAL || operator.needsOrder())
              && Equality.plain(value).equals(column);
      case Expr.InList in -> Equality.plain(in.value()).equals(column);
      default -> false;
    };
  }
}
