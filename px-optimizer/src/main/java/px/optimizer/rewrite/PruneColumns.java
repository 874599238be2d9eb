package px.optimizer.rewrite;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import px.optimizer.Planning;
import px.optimizer.analysis.Failures;
import px.optimizer.analysis.Projections;
import px.optimizer.analysis.Subqueries;
import px.plan.AggregateCall;
import px.plan.Column;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.Plan;
import px.plan.Plans;
import px.plan.WindowCall;

/**
 * Drops the columns that nothing uses, and the operators that only served them. That includes a
 * left join whose right side is unused and matches each row at most once.
 */
public final class PruneColumns {
  private final Planning planning;
  private final boolean last;
  private final Map<Integer, SortedSet<Integer>> sharedPositions = new HashMap<>();

  private PruneColumns(Planning planning, boolean last) {
    this.planning = planning;
    this.last = last;
  }

  public static Plan apply(Plan root, Planning planning) {
    return new PruneColumns(planning, false).pruneAll(root);
  }

  /**
   * Also narrows the input of each operator that may keep or move rows, and drops pins and fences.
   */
  public static Plan finish(Plan root, Planning planning) {
    return new PruneColumns(planning, true).pruneAll(root);
  }

  private Plan pruneAll(Plan root) {
    Plan pruned = exactly(root, root.outputs());
    if (sharedPositions.isEmpty()) {
      return pruned;
    }
    Map<Integer, Plan> definitions = new HashMap<>();
    for (int id : planning.sharedBelow(pruned).reversed()) {
      Plan definition = planning.shared(id).plan();
      if (sharedPositions.containsKey(id)) {
        definitions.put(id, exactly(definition, at(definition.outputs(), positions(id))));
      }
    }
    definitions.forEach((id, definition) -> planning.redefine(id, narrowReaders(definition)));
    return narrowReaders(pruned);
  }

  private Plan narrowReaders(Plan plan) {
    return Plans.rewrite(
        plan,
        node ->
            node instanceof Plan.SharedScan s
                ? new Plan.SharedScan(s.id(), at(s.outputs(), positions(s.id())))
                : node);
  }

  private SortedSet<Integer> positions(int id) {
    return sharedPositions.computeIfAbsent(id, _ -> new TreeSet<>());
  }

  /** Outputs these columns, in this order. */
  private Plan exactly(Plan plan, List<Column> columns) {
    Plan pruned = prune(plan, new HashSet<>(columns));
    if (pruned instanceof Plan.Project project) {
      Map<Column, Expr> definitions = Projections.definitions(project);
      return Projections.assigning(
          project.input(), columns, Plans.map(columns, c -> definitions.getOrDefault(c, c)));
    }
    return last && pruned.outputs().equals(columns) ? pruned : Plans.select(pruned, columns);
  }

  /** Outputs these columns, and in the last pass no others. */
  private Plan narrowed(Plan plan, Set<Column> needed) {
    Plan pruned = prune(plan, needed);
    return !last || needed.containsAll(pruned.outputs())
        ? pruned
        : Plans.select(pruned, among(pruned.outputs(), needed));
  }

  /** Outputs at least those of the columns that it had. */
  private Plan prune(Plan plan, Set<Column> needed) {
    return switch (plan) {
      case Plan.Scan scan -> {
        Set<Column> read = plus(needed, scan);
        List<Plan.Field> fields = new ArrayList<>(scan.fields());
        fields.removeIf(field -> !read.contains(field.column()));
        yield Plans.scanWith(scan, fields, scan.filter(), among(scan.outputs(), needed));
      }
      case Plan.Values values -> {
        List<Integer> kept = positionsOf(values.outputs(), needed);
        yield new Plan.Values(
            Plans.map(values.rows(), row -> at(row, kept)), at(values.outputs(), kept));
      }
      case Plan.SharedScan scan -> {
        positions(scan.id()).addAll(positionsOf(scan.outputs(), needed));
        yield scan;
      }
      case Plan.Project project -> project(project, needed);
      case Plan.Join join -> join(join, needed);
      case Plan.Aggregate aggregate -> aggregate(aggregate, needed);
      case Plan.Window window -> {
        List<WindowCall> calls =
            window.calls().stream().filter(call -> needed.contains(call.output())).toList();
        yield calls.isEmpty()
            ? prune(window.input(), needed)
            : pruneInputs(
                new Plan.Window(window.input(), window.partition(), window.order(), calls), needed);
      }
      case Plan.Append append -> {
        List<Integer> kept = positionsOf(append.outputs(), needed);
        yield new Plan.Append(
            Plans.map(append.inputs(), input -> exactly(input, at(input.outputs(), kept))),
            at(append.outputs(), kept));
      }
      case Plan.Filter filter ->
          new Plan.Filter(prune(filter.input(), plus(needed, filter)), filter.condition());
      case Plan.Limit limit when last && Failures.isFence(limit) -> prune(limit.input(), needed);
      case Plan.Sort _, Plan.Limit _, Plan.Generate _ -> pruneInputs(plan, needed);
      case Plan.ReplicaSql _, Plan.Motion _ -> plan;
    };
  }

  private Plan pruneInputs(Plan plan, Set<Column> needed) {
    Set<Column> read = plus(needed, plan);
    return Plans.mapInputs(plan, input -> narrowed(input, read));
  }

  private Plan project(Plan.Project project, Set<Column> needed) {
    Set<Column> missing = new HashSet<>(needed);
    List<Plan.Assignment> kept = new ArrayList<>(project.assignments());
    kept.removeIf(assignment -> !missing.remove(assignment.column()));
    Set<Column> read = new HashSet<>();
    kept.forEach(assignment -> Exprs.collectColumns(assignment.value(), read));
    Plan.Project pruned = new Plan.Project(prune(project.input(), read), kept);
    return Projections.computedBy(pruned).isEmpty() ? pruned.input() : pruned;
  }

  private Plan join(Plan.Join join, Set<Column> needed) {
    boolean idle =
        switch (join.kind()) {
          case MARK, NULL_AWARE_MARK -> !needed.contains(join.mark());
          case LEFT ->
              Collections.disjoint(needed, join.right().outputs())
                  && planning.facts().matchesOnce(join, join.right());
          default -> false;
        };
    return idle ? prune(join.left(), needed) : pruneInputs(join, needed);
  }

  private Plan aggregate(Plan.Aggregate aggregate, Set<Column> needed) {
    List<AggregateCall> calls =
        aggregate.calls().stream().filter(call -> needed.contains(call.output())).toList();
    if (calls.isEmpty() && aggregate.keys().isEmpty()) {
      return new Plan.Values(List.of(List.of()), List.of());
    }
    return pruneInputs(
        new Plan.Aggregate(aggregate.input(), aggregate.keys(), calls, aggregate.step()), Set.of());
  }

  private static Set<Column> plus(Set<Column> needed, Plan reader) {
    Set<Column> all = new HashSet<>(needed);
    all.addAll(Subqueries.readBy(reader));
    return all;
  }

  private static List<Column> among(List<Column> columns, Set<Column> needed) {
    return at(columns, positionsOf(columns, needed));
  }

  private static List<Integer> positionsOf(List<Column> columns, Set<Column> needed) {
    List<Integer> positions = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      if (needed.contains(columns.get(i))) {
        positions.add(i);
      }
    }
    return positions;
  }

  private static <T> List<T> at(List<T> items, Collection<Integer> positions) {
    return Plans.map(List.copyOf(positions), items::get);
  }
}
