package px.optimizer.replica;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import px.catalog.Unsupported;
import px.optimizer.Planning;
import px.optimizer.cost.Estimator;
import px.optimizer.cost.PostgresCosts;
import px.optimizer.sql.PlanSql;
import px.plan.Plan;
import px.plan.Plans;

/**
 * Has one replica run a query whole. The SQL is written from the binder's plan, before any rewrite,
 * so the replica finds the indexes and parallel workers that the primary would have used.
 */
final class WholeQuery {
  private static final double MANY_GROUPS = 200_000;
  private static final double FEW_ROWS_PER_GROUP = 20;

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
        .forEach(plan -> Plans.scans(plan).forEach(scan -> read.addAll(scan.leaves())));
    Plan.ReplicaSql written;
    try {
      written = PlanSql.whole(planning.bound(), read::contains, planning.environment().catalog());
    } catch (Unsupported _) {
      return null;
    }
    var sql =
        new Plan.ReplicaSql(
            written.fragments(),
            0,
            "",
            written.wholeTables(),
            root.outputs(),
            warms,
            !mostlyMakesGroups(root, planning.estimator()));
    planning.estimator().standsFor(sql, Fragment.readingAll(root));
    if (warms.isEmpty()) {
      planning.confineToOneNode(sql.fragments().hashCode());
    }
    return sql;
  }

  /**
   * Whether much of the work is to put a table's rows into very many groups. PostgreSQL's leader
   * would group nearly all that again after its workers, which takes longer than doing it alone.
   */
  private static boolean mostlyMakesGroups(Plan root, Estimator estimator) {
    return Plans.any(
        root,
        node ->
            node instanceof Plan.Aggregate grouping
                && Planning.isScan(grouping.input())
                && estimator.rows(node)
                    > Math.max(MANY_GROUPS, estimator.rows(grouping.input()) / FEW_ROWS_PER_GROUP)
                && PostgresCosts.ofAll(node, estimator) > PostgresCosts.ofAll(root, estimator) / 3);
  }
}
