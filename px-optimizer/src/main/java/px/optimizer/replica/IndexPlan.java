package px.optimizer.replica;

import org.jspecify.annotations.Nullable;
import px.catalog.Unsupported;
import px.hints.Hints;
import px.optimizer.Planning;
import px.optimizer.analysis.Ordering;
import px.optimizer.cost.PostgresCosts;
import px.optimizer.sql.PlanSql;
import px.plan.Plan;
import px.plan.Plans;

/**
 * What to do about a query for which PostgreSQL's own plan is far cheaper, which only an index can
 * make it. One replica runs it whole. It must also beat the engine on warm data, since it leaves
 * the cache as cold as it is.
 */
final class IndexPlan {
  /** No index plan is worth losing the engine's parallelism for a query quicker than this. */
  private static final double QUICK_QUERY = 30e6;

  private static final double FAR_CHEAPER = 10;

  /** A query that is this slow, and so many times slower than PostgreSQL, is not run at all. */
  private static final double SLOW_QUERY = 2e9;

  private static final double HOPELESS = 50;

  private IndexPlan() {}

  /**
   * Null if the engine should run the query.
   *
   * @param warm one node's time for the query on cached columns
   * @param reading its time to read those that are not
   * @throws Unsupported if only the primary can run it in reasonable time
   */
  static @Nullable Plan of(Plan root, Planning planning, double warm, double reading) {
    double postgres =
        planning.environment().primaryCost() * PostgresCosts.COST_UNIT + PostgresCosts.STATEMENTS;
    if (warm + reading < Math.max(QUICK_QUERY, postgres * FAR_CHEAPER) || postgres > warm) {
      return null;
    }
    // PostgreSQL's cost is that of probing an index for each outer row, which the SQL no longer
    // does.
    Plan whole = planning.isDecorrelated() ? null : whole(root, planning);
    if (whole == null
        && warm > Math.max(SLOW_QUERY, postgres * HOPELESS)
        && planning.environment().hints().route() != Hints.Route.PX) {
      throw new Unsupported("PostgreSQL's own plan for it is far cheaper");
    }
    return whole;
  }

  private static @Nullable Plan whole(Plan root, Planning planning) {
    Ordering ordering = Ordering.of(root);
    Plan source =
        Plans.select(
            Fragment.readingAll(ordering.plan()),
            ordering.plan().outputs().stream().distinct().toList());
    try {
      Plan.ReplicaSql sql = PlanSql.whole(source, planning.environment().catalog());
      planning.estimator().standsFor(sql, source);
      planning.confineToOneNode(sql.fragments().hashCode());
      return Plans.select(
          ordering.keys().isEmpty() ? sql : new Plan.Sort(sql, ordering.keys(), Plan.Limit.ALL),
          root.outputs());
    } catch (Unsupported _) {
      return null;
    }
  }
}
