package px.optimizer.replica;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import px.catalog.Unsupported;
import px.optimizer.Environment;
import px.optimizer.Planning;
import px.optimizer.analysis.Failures;
import px.optimizer.analysis.Subqueries;
import px.optimizer.cost.Estimator;
import px.optimizer.sql.ExprSql;
import px.plan.Column;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.Plan;
import px.plan.Plans;

/**
 * Hands PostgreSQL the expressions that the engine has no kernel for: as a computed field of a scan
 * where possible, otherwise as {@link Expr.Sql}.
 *
 * <p>A field is computed for rows that the query may never ask it for. So one that can fail is made
 * only for a scan's own filter or the projection right above it, where the scan can fall back on
 * computing it for the rows that reach it, and takes with it any CASE that guards it.
 */
public final class ReplicaExpressions {
  /** Above this many pairs, PostgreSQL's own hash or merge join beats asking it about each. */
  private static final double MOST_PAIRS = 5e6;

  private final Planning planning;
  private Plan operator;

  private ReplicaExpressions(Planning planning, Plan operator) {
    this.planning = planning;
    this.operator = operator;
  }

  public static Plan apply(Plan root, Planning planning) {
    return Plans.rewrite(root, node -> new ReplicaExpressions(planning, node).lower());
  }

  private Plan lower() {
    if (Plans.expressions(operator).stream().allMatch(this::isNative)) {
      return operator;
    } else if (operator instanceof Plan.Scan scan) {
      return scan(scan);
    }
    double rows =
        Plans.inputs(operator).stream().mapToDouble(planning.estimator()::rows).max().orElse(1);
    boolean onScan = operator instanceof Plan.Project(Plan.Scan _, _);
    ComputedFields fields = new ComputedFields(planning, rows);
    Plan lowered = Plans.mapExpressions(operator, expr -> toSql(toFields(expr, fields, onScan)));
    lowered = Plans.withInputs(lowered, Plans.inputs(operator));
    refuseQuadratic(lowered);
    return lowered;
  }

  /**
   * A scan cannot ask PostgreSQL about its rows, so from the first term that must, a filter does.
   */
  private Plan scan(Plan.Scan original) {
    Estimator estimator = planning.estimator();
    double rows = estimator.tables().rows(original);
    List<Expr> inside = new ArrayList<>();
    List<Expr> above = new ArrayList<>();
    for (Expr term : Exprs.conjuncts(original.filter())) {
      Expr lowered = toSql(toFields(term, new ComputedFields(planning, rows), above.isEmpty()));
      boolean asks = Exprs.any(lowered, Expr.Sql.class::isInstance);
      (asks || (!above.isEmpty() && Failures.canFail(lowered)) ? above : inside).add(lowered);
      rows *= estimator.shareOf(original, term);
    }
    Plan.Scan scan = (Plan.Scan) operator;
    return Plans.filter(
        Plans.scanWith(scan, scan.fields(), Exprs.and(inside), Subqueries.definedBy(scan)), above);
  }

  private Expr toFields(Expr expr, ComputedFields fields, boolean mayFail) {
    if (isNative(expr)) {
      return expr;
    }
    boolean guards =
        expr instanceof Expr.Case
            || expr instanceof Expr.Coalesce
            || expr instanceof Expr.And
            || expr instanceof Expr.Or;
    boolean whole =
        !hasKernel(expr)
            || (guards
                && mayFail
                && Exprs.any(expr, node -> !hasKernel(node) && Failures.canFail(node)));
    if (whole && (mayFail || !Failures.canFail(expr))) {
      ComputedFields.Supplied supplied = supply(expr, fields);
      if (supplied != null) {
        operator = supplied.plan();
        return supplied.column();
      }
    }
    return Exprs.mapChildren(
        expr, child -> toFields(child, fields, mayFail && !guards && !(expr instanceof Expr.Sql)));
  }

  private ComputedFields.@Nullable Supplied supply(Expr expr, ComputedFields fields) {
    ComputedFields.Supplied supplied =
        operator instanceof Plan.Scan ? fields.supply(operator, expr) : null;
    for (int i = 0; supplied == null && i < Plans.inputs(operator).size(); i++) {
      supplied = fields.through(operator, i, expr);
    }
    return supplied;
  }

  private Expr toSql(Expr expr) {
    Expr lowered =
        hasKernel(expr)
            ? expr
            : ExprSql.lower(expr, part -> !(part instanceof Expr.Const) && isNative(part));
    return Exprs.mapChildren(lowered, this::toSql);
  }

  private void refuseQuadratic(Plan plan) {
    Estimator estimator = planning.estimator();
    if (plan instanceof Plan.Join join
        && join.keys().isEmpty()
        && Exprs.any(join.condition(), Expr.Sql.class::isInstance)
        && estimator.rows(join.left()) * estimator.rows(join.right()) > MOST_PAIRS) {
      throw new Unsupported("a large join has no condition that PX can evaluate by itself");
    }
  }

  private boolean isNative(Expr expr) {
    return !Exprs.any(expr, node -> !hasKernel(node));
  }

  private boolean hasKernel(Expr expr) {
    Environment environment = planning.environment();
    return switch (expr) {
      case Column _, Expr.Const _, Expr.Raise _, Expr.Variance _ -> true;
      case Expr.Sql _ -> false;
      default -> environment.capabilities().evaluates(expr, environment.settings());
    };
  }
}
