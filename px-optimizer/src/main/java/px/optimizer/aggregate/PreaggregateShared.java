package px.optimizer.aggregate;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import px.optimizer.Planning;
import px.optimizer.analysis.Projections;
import px.optimizer.analysis.TwoStages;
import px.optimizer.cost.Estimator;
import px.plan.AggregateCall;
import px.plan.Column;
import px.plan.Plan;
import px.plan.Plans;

/**
 * When every reader of a shared plan aggregates it, as those of grouping sets do, the shared plan
 * groups by all of their keys, and the readers merge its few groups instead of reading all rows.
 */
public final class PreaggregateShared {
  private static final double WORTHWHILE_REDUCTION = 4;

  private final Planning planning;
  private final int id;
  private final Plan definition;
  private final List<Plan.Aggregate> readers = new ArrayList<>();
  private final Set<Column> keys = new LinkedHashSet<>();
  private final Map<AggregateCall, AggregateCall> calls = new LinkedHashMap<>();
  private int scans;

  private PreaggregateShared(Planning planning, int id) {
    this.planning = planning;
    this.id = id;
    this.definition = planning.shared(id).plan();
  }

  public static Plan apply(Plan root, Planning planning) {
    Plan plan = root;
    for (int id : planning.sharedBelow(root)) {
      plan = new PreaggregateShared(planning, id).rewrite(plan);
    }
    return plan;
  }

  private Plan rewrite(Plan root) {
    Plans.forEach(root, this::inspect);
    planning
        .sharedBelow(root)
        .forEach(other -> Plans.forEach(planning.shared(other).plan(), this::inspect));
    if (scans < 2 || readers.size() != scans || keys.isEmpty() || !pays()) {
      return root;
    }
    Plan grouped =
        new Plan.Aggregate(
            definition, List.copyOf(keys), List.copyOf(calls.values()), Plan.Aggregate.Step.SINGLE);
    planning.redefine(id, Plans.select(grouped, grouped.outputs()));
    return planning.everywhere(
        root,
        plan ->
            Plans.rewrite(
                plan,
                node -> isReader(node) ? merging((Plan.Aggregate) node, grouped.outputs()) : node));
  }

  private boolean isReader(Plan node) {
    return node instanceof Plan.Aggregate(Plan.SharedScan scan, _, List<AggregateCall> own, _)
        && scan.id() == id
        && TwoStages.canSplit(own);
  }

  private void inspect(Plan node) {
    if (node instanceof Plan.SharedScan scan && scan.id() == id) {
      scans++;
    } else if (isReader(node)) {
      Plan.Aggregate reader = (Plan.Aggregate) node;
      readers.add(reader);
      reader.keys().forEach(key -> keys.add(inDefinition(reader, key)));
      reader.calls().forEach(call -> stateOf(reader, call));
    }
  }

  private boolean pays() {
    Estimator estimator = planning.estimator();
    return readers.stream().anyMatch(reader -> reader.keys().size() == keys.size())
        || estimator.groups(definition, keys) * WORTHWHILE_REDUCTION < estimator.rows(definition);
  }

  private Column inDefinition(Plan.Aggregate reader, Column column) {
    return definition.outputs().get(reader.input().outputs().indexOf(column));
  }

  /** The shared plan's column for a reader's call. */
  private Column stateOf(Plan.Aggregate reader, AggregateCall call) {
    AggregateCall early =
        call.with(planning.columns().copyOf(call.output()), column -> inDefinition(reader, column));
    return calls.computeIfAbsent(MergeAggregates.signature(early), _ -> early).output();
  }

  private Plan merging(Plan.Aggregate reader, List<Column> shared) {
    List<Column> outputs = Plans.map(shared, planning.columns()::copyOf);
    Map<Column, Column> own = Projections.byPosition(shared, outputs);
    List<Plan.Assignment> renamedKeys =
        Plans.map(
            reader.keys(),
            key ->
                new Plan.Assignment(
                    key, Objects.requireNonNull(own.get(inDefinition(reader, key)))));
    List<AggregateCall> merged =
        Plans.map(
            reader.calls(),
            call -> call.merging(Objects.requireNonNull(own.get(stateOf(reader, call)))));
    return new Plan.Aggregate(
        Plans.extend(new Plan.SharedScan(id, outputs), renamedKeys),
        reader.keys(),
        merged,
        reader.step());
  }
}
