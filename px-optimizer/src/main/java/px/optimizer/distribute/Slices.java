package px.optimizer.distribute;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import px.plan.Plan;
import px.plan.Plans;
import px.plan.QueryPlan;

/**
 * Numbers the motions in the order that EXPLAIN prints them: each before its input, and a shared
 * plan beneath its first reader.
 */
public final class Slices {
  private final Map<Integer, QueryPlan.Shared> pending = new HashMap<>();
  private final List<QueryPlan.Shared> numbered = new ArrayList<>();
  private int lastSlice;

  private Slices() {}

  public static QueryPlan number(QueryPlan query) {
    Slices slices = new Slices();
    query.shared().forEach(definition -> slices.pending.put(definition.id(), definition));
    Plan root = slices.visit(query.root());
    return new QueryPlan(root, List.copyOf(slices.numbered));
  }

  private Plan visit(Plan plan) {
    if (plan instanceof Plan.Motion motion) {
      int slice = ++lastSlice;
      return new Plan.Motion(
          visit(motion.input()), slice, motion.from(), motion.route(), motion.filtered());
    }
    QueryPlan.Shared first =
        plan instanceof Plan.SharedScan scan ? pending.remove(scan.id()) : null;
    if (first != null) {
      Plan definition = visit(first.plan());
      numbered.add(new QueryPlan.Shared(first.id(), first.name(), definition, first.site()));
    }
    return Plans.mapInputs(plan, this::visit);
  }
}
