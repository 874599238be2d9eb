package px.optimizer.replica;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import px.catalog.Unsupported;
import px.optimizer.Planning;
import px.optimizer.sql.PlanSql;
import px.plan.Plan;

/**
 * Has one replica run a query whole. The SQL is written from the binder's plan, before any rewrite,
 * so the replica finds the indexes and parallel workers that the primary would have used.
 */
final class WholeQuery {
  private WholeQuery() {}

  /**
   * Null if the query has no SQL.
   *
   * @param root the optimized plan that it replaces
   * @param warms the scans whose fields the cache should fill with
   */
  static @Nullable Plan of(Plan root, Planning planning, List<Plan.Scan> warms) {
    // Whatever the optimized plan does not read, such as a pruned partition, cannot matter.
    Set<Integer> read = new HashSet<>();
    planning
        .plans(root)
        .forEach(plan -> Fragment.scansOf(plan).forEach(scan -> read.addAll(scan.leaves())));
    Plan.ReplicaSql written;
    try {
      written = PlanSql.whole(planning.bound(), read::contains, planning.environment().catalog());
    } catch (Unsupported _) {
      return null;
    }
    var sql =
        new Plan.ReplicaSql(
            written.fragments(), 0, "", written.wholeTables(), root.outputs(), warms);
    planning.estimator().standsFor(sql, Fragment.readingAll(root));
    if (warms.isEmpty()) {
      planning.confineToOneNode(sql.fragments().hashCode());
    }
    return sql;
  }
}
