package px.optimizer.distribute;

import java.util.ArrayList;
import java.util.List;
import px.optimizer.Planning;
import px.optimizer.analysis.Facts;
import px.optimizer.analysis.TwoStages;
import px.optimizer.cost.Costs;
import px.plan.Column;
import px.plan.Plan;

/** The ways to bring each group together: in place, or by a motion between two stages. */
final class AggregatePlacement {
  /** With fewer values for each node, some node is likely to get far more than its share. */
  private static final double VALUES_FOR_BALANCE = 50;

  private final Planning planning;
  private final Motions motions;
  private final Plan.Aggregate aggregate;
  private final List<Column> wanted;
  private final double groups;

  /** Takes the columns by which the result will be grouped again: one motion may serve both. */
  AggregatePlacement(
      Planning planning, Motions motions, Plan.Aggregate aggregate, List<Column> wanted) {
    this.wanted = wanted;
    this.planning = planning;
    this.motions = motions;
    this.aggregate = aggregate;
    this.groups = planning.estimator().rows(aggregate);
  }

  List<Placed> ways(List<Placed> inputs) {
    List<Placed> ways = new ArrayList<>();
    for (Placed input : inputs) {
      if (aggregate.step() == Plan.Aggregate.Step.PARTIAL
          || motions.groups(input, aggregate.keys())) {
        if (!input.isReplicated() || Facts.isRepeatable(aggregate)) {
          ways.add(grouped(input, aggregate, groups));
        }
      } else if (hasTwoStages()) {
        TwoStages stages = TwoStages.of(aggregate, planning.columns());
        Placed partial =
            grouped(input, stages.partial(), Math.min(input.rows(), groups * planning.nodes()));
        moved(partial, Facts.isRepeatable(aggregate))
            .forEach(moved -> ways.add(grouped(moved, stages.last(), groups)));
      } else {
        moved(input, false).forEach(moved -> ways.add(grouped(moved, aggregate, groups)));
      }
    }
    return ways;
  }

  /** Whatever the estimates say: a first stage that does not reduce its rows steps aside. */
  private boolean hasTwoStages() {
    return aggregate.step() == Plan.Aggregate.Step.SINGLE && TwoStages.canSplit(aggregate.calls());
  }

  private List<Placed> moved(Placed input, boolean mayReplicate) {
    List<Placed> ways = new ArrayList<>(List.of(motions.gather(input, List.of())));
    List<Column> keys = Motions.hashable(aggregate.keys());
    if (!keys.isEmpty()) {
      ways.add(motions.hash(input, keys));
    }
    List<Column> common = keys.stream().filter(wanted::contains).toList();
    if (common.size() < keys.size()
        && planning.estimator().groups(aggregate, common)
            >= VALUES_FOR_BALANCE * planning.nodes()) {
      ways.add(motions.hash(input, common));
    }
    if (mayReplicate) {
      ways.add(motions.broadcast(input));
    }
    return ways;
  }

  private Placed grouped(Placed input, Plan.Aggregate step, double rows) {
    Placed placed = motions.above(input, step, rows, Costs.grouping(step, input.rows(), groups));
    return new Placed(
        placed.plan(), input.distribution().keeping(step.keys()), rows, placed.cost());
  }
}
