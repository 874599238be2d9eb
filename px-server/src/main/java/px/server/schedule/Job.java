package px.server.schedule;

import org.jspecify.annotations.Nullable;
import px.catalog.snapshot.HeldSnapshot;
import px.optimizer.OptimizedPlan;
import px.plan.SlicedPlan;

/**
 * What stays the same over a query's attempts.
 *
 * @param optimized null for a prewarm, which only fills the caches for the plan's scans
 */
record Job(
    QueryRequest request,
    @Nullable OptimizedPlan optimized,
    SlicedPlan plan,
    HeldSnapshot snapshot) {

  boolean isPrewarm() {
    return optimized == null;
  }
}
