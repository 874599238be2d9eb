package px.server.schedule;

import px.catalog.snapshot.HeldSnapshot;
import px.plan.SlicedPlan;

/**
 * What stays the same over a query's attempts.
 *
 * @param prewarm it only fills the caches for the plan's scans
 */
record Job(QueryRequest request, boolean prewarm, SlicedPlan plan, HeldSnapshot snapshot) {

  boolean isPrewarm() {
    return prewarm;
  }
}
