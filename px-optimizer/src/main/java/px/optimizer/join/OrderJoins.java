package px.optimizer.join;

import px.optimizer.Planning;
import px.optimizer.cost.Estimator;
import px.plan.Plan;
import px.plan.Plans;

/** Orders each run of joins in a plan, and gives every join its keys. */
public final class OrderJoins {
  private final Planning planning;

  private OrderJoins(Planning planning) {
    this.planning = planning;
  }

  public static Plan apply(Plan root, Planning planning) {
    return new OrderJoins(planning).visit(root);
  }

  private Plan visit(Plan plan) {
    if (JoinGraph.isReorderable(plan) && JoinGraph.size(plan) <= JoinGraph.MOST_RELATIONS) {
      JoinGraph graph = new JoinGraph(plan, this::visit);
      JoinPairs pairs = new JoinPairs(planning, graph);
      JoinSearch search = new JoinSearch(graph, pairs);
      planning.environment().hints().leading().ifPresent(search::follow);
      return pairs.build(search.best());
    }
    Plan planned = Plans.mapInputs(plan, this::visit);
    return planned instanceof Plan.Join join
        ? JoinKeys.extract(buildingSmaller(join, planning.estimator()), planning.columns())
        : planned;
  }

  static Plan.Join buildingSmaller(Plan.Join join, Estimator estimator) {
    boolean exchange = estimator.rows(join.left()) < estimator.rows(join.right());
    return exchange && JoinKeys.mirrored(join.kind()) != null ? JoinKeys.mirrored(join) : join;
  }
}
