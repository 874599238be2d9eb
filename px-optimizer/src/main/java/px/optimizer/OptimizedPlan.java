package px.optimizer;

import com.google.common.base.Suppliers;
import java.util.List;
import java.util.function.Supplier;
import px.optimizer.cost.Estimate;
import px.optimizer.cost.Estimates;
import px.optimizer.cost.Estimator;
import px.plan.Plan;
import px.plan.QueryPlan;
import px.plan.SlicedPlan;

/** A plan that is ready to run, and what the optimizer expects of it. */
public final class OptimizedPlan {
  private final SlicedPlan sliced;
  private final Estimator estimator;
  private final Supplier<List<Estimate>> estimates;

  OptimizedPlan(SlicedPlan sliced, Estimator estimator) {
    this.sliced = sliced;
    this.estimator = estimator;
    this.estimates = Suppliers.memoize(() -> Estimates.of(sliced, estimator));
  }

  public SlicedPlan sliced() {
    return sliced;
  }

  /** One for each of {@link QueryPlan#nodes}, in that order. */
  public List<Estimate> estimates() {
    return estimates.get();
  }

  /** The operators that a piece of SQL was written from. */
  public Plan sourceOf(Plan.ReplicaSql sql) {
    return estimator.sourceOf(sql);
  }
}
