package px.optimizer;

import px.optimizer.distribute.Placement;
import px.optimizer.distribute.Slices;
import px.plan.Columns;
import px.plan.QueryPlan;
import px.plan.SlicedPlan;

/** Rewrites a bound query, orders its joins, places its motions and cuts it into slices. */
public final class Optimizer {
  private Optimizer() {}

  /**
   * Plans a query.
   *
   * @param columns the source of the query's columns, from which the plan takes more
   * @throws Unsupported if PX cannot run it
   */
  public static OptimizedPlan optimize(QueryPlan bound, Columns columns, Environment environment) {
    Planning planning = new Planning(environment, columns, bound.shared());
    QueryPlan placed = Slices.number(Placement.place(bound.root(), planning));
    SlicedPlan sliced =
        new SlicedPlan(placed, environment.nodes(), environment.dop(), environment.settings());
    return new OptimizedPlan(sliced, planning.estimator());
  }
}
