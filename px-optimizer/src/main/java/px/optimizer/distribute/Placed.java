package px.optimizer.distribute;

import java.util.Comparator;
import java.util.stream.Stream;
import px.plan.Plan;
import px.plan.Site;

/**
 * One way to compute a plan.
 *
 * @param rows over all nodes together, counting replicated rows once
 * @param cost the time that one node takes
 */
record Placed(Plan plan, Distribution distribution, double rows, double cost) {
  boolean isPartitioned() {
    return distribution.layout() == Distribution.Layout.PARTITIONED;
  }

  boolean isReplicated() {
    return distribution.layout() == Distribution.Layout.REPLICATED;
  }

  boolean isOnCoordinator() {
    return distribution.layout() == Distribution.Layout.COORDINATOR;
  }

  Site site() {
    return isOnCoordinator() ? Site.COORDINATOR : Site.WORKERS;
  }

  static Placed cheapest(Stream<Placed> ways) {
    return ways.min(Comparator.comparingDouble(Placed::cost)).orElseThrow();
  }
}
