package px.plan;

import java.util.ArrayList;
import java.util.List;

/**
 * A whole query, as the binder and then the optimizer hand it on. Once optimized, its root runs on
 * the coordinator and each {@link Plan.Motion} in it starts a slice.
 *
 * @param root its outputs are the result's columns, in order
 * @param shared each before those that read it
 */
public record QueryPlan(Plan root, List<Shared> shared) {
  private static final int SHORT_ROWS = 200;

  /**
   * Rows that several {@link Plan.SharedScan}s read. They are computed once per node, by the first
   * slice that asks, so all readers run at one {@code site} (physical). Never correlated.
   */
  public record Shared(int id, String name, Plan plan, Site site) {}

  /** Whether a limit keeps the result so short that it is held back until it is whole. */
  public boolean isShort() {
    return Plans.withoutProjections(root) instanceof Plan.Limit limit
        && limit.count() <= SHORT_ROWS;
  }

  /** Every node, each before its inputs. A node's position here names it in run statistics. */
  public List<Plan> nodes() {
    List<Plan> all = new ArrayList<>();
    collect(root, all);
    shared.forEach(definition -> collect(definition.plan(), all));
    return all;
  }

  private static void collect(Plan plan, List<Plan> all) {
    all.add(plan);
    Plans.inputs(plan).forEach(input -> collect(input, all));
  }
}
