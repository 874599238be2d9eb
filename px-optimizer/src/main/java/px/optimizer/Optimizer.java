package px.optimizer;

import java.util.List;
import px.optimizer.aggregate.DependentKeys;
import px.optimizer.aggregate.DistinctAggregates;
import px.optimizer.aggregate.MergeAggregates;
import px.optimizer.aggregate.PreaggregateShared;
import px.optimizer.aggregate.SplitAverages;
import px.optimizer.aggregate.SplitStatistics;
import px.optimizer.analysis.RoundedFloats;
import px.optimizer.decorrelate.Decorrelate;
import px.optimizer.distribute.Placement;
import px.optimizer.distribute.Slices;
import px.optimizer.join.FilterGroupsByKeys;
import px.optimizer.join.GroupBeforeJoin;
import px.optimizer.join.JoinAfterGrouping;
import px.optimizer.join.OrderJoins;
import px.optimizer.replica.Offload;
import px.optimizer.replica.ReplicaExpressions;
import px.optimizer.rewrite.InlineShared;
import px.optimizer.rewrite.LiftProjections;
import px.optimizer.rewrite.Normalize;
import px.optimizer.rewrite.OrderConditions;
import px.optimizer.rewrite.PruneColumns;
import px.optimizer.rewrite.PrunePartitions;
import px.optimizer.rewrite.PushFilters;
import px.optimizer.rewrite.PushLimits;
import px.optimizer.rewrite.RemoveEmptyInputs;
import px.optimizer.rewrite.RemoveIdleSorts;
import px.optimizer.rewrite.SimplifyOuterJoins;
import px.plan.Columns;
import px.plan.Plan;
import px.plan.QueryPlan;
import px.plan.SlicedPlan;

/** Rewrites a bound query, orders its joins, places its motions and cuts it into slices. */
public final class Optimizer {
  /**
   * In order. Each assumes only that the plan is normalized and, after the second, decorrelated.
   */
  private static final List<Pass> PASSES =
      List.of(
          eachPlan(Normalize::apply),
          eachPlan(Decorrelate::apply),
          eachPlan(SplitAverages::apply),
          PreaggregateShared::apply,
          InlineShared::apply,
          eachPlan((plan, _) -> SimplifyOuterJoins.apply(plan)),
          PushFilters::apply,
          eachPlan(PrunePartitions::apply),
          eachPlan((plan, _) -> RemoveEmptyInputs.apply(plan)),
          RemoveIdleSorts::apply,
          PruneColumns::apply,
          eachPlan((plan, _) -> LiftProjections.apply(plan)),
          eachPlan(MergeAggregates::apply),
          eachPlan(DependentKeys::apply),
          eachPlan(DistinctAggregates::apply),
          eachPlan((plan, _) -> PushLimits.apply(plan)),
          eachPlan(OrderConditions::apply),
          eachPlan(OrderJoins::apply),
          eachPlan(FilterGroupsByKeys::apply),
          eachPlan(JoinAfterGrouping::apply),
          eachPlan(GroupBeforeJoin::apply),
          eachPlan(ReplicaExpressions::apply),
          PruneColumns::finish,
          Offload::apply,
          eachPlan(SplitStatistics::apply));

  /** Rewrites the root, and the shared plans in place. */
  private interface Pass {
    Plan apply(Plan root, Planning planning);
  }

  private Optimizer() {}

  /**
   * Plans a query.
   *
   * @param columns the source of the query's columns, which is left as it is
   * @throws Unsupported if PX cannot run it
   */
  public static OptimizedPlan optimize(QueryPlan bound, Columns columns, Environment environment) {
    RoundedFloats.refuse(bound, environment.catalog(), environment.settings());
    Planning planning = new Planning(environment, columns.fork(), bound);
    Plan root = bound.root();
    for (Pass pass : PASSES) {
      root = pass.apply(root, planning);
    }
    QueryPlan best = Placement.place(root, planning);
    List<Plan.Scan> copies = Placement.missingCopies(best, planning);
    QueryPlan placed =
        Slices.number(copies.isEmpty() ? best : Placement.placeAsCached(root, planning));
    SlicedPlan sliced =
        new SlicedPlan(
            placed, planning.nodeNames(), environment.dop(), environment.settings(), copies);
    return new OptimizedPlan(sliced, planning.estimator());
  }

  /** Makes a pass of a rule that looks at one plan at a time. */
  private static Pass eachPlan(Pass rule) {
    return (root, planning) -> planning.everywhere(root, plan -> rule.apply(plan, planning));
  }
}
