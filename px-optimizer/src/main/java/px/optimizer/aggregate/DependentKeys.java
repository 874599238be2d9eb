package px.optimizer.aggregate;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import px.optimizer.Planning;
import px.optimizer.analysis.Copier;
import px.optimizer.analysis.Equality;
import px.optimizer.analysis.Facts;
import px.optimizer.analysis.Projections;
import px.optimizer.analysis.Subqueries;
import px.plan.AggregateCall;
import px.plan.Column;
import px.plan.Exprs;
import px.plan.JoinKind;
import px.plan.Plan;
import px.plan.Plans;

/**
 * {@code GROUP BY c.id, c.name} groups by {@code c.id} alone when that is a key of {@code c}, and
 * takes any row's name. A DISTINCT of rows that are distinct already goes altogether.
 */
public final class DependentKeys {
  private final Facts facts;
  private final List<Dependency> dependencies = new ArrayList<>();

  /** Rows that agree on the first columns agree on the second. */
  private record Dependency(Collection<Column> from, Collection<Column> to) {}

  private DependentKeys(Facts facts) {
    this.facts = facts;
  }

  public static Plan apply(Plan root, Planning planning) {
    return Plans.rewrite(
        root,
        node -> node instanceof Plan.Aggregate aggregate ? reduce(aggregate, planning) : node);
  }

  /** The columns of a plan on which its rows agree if they agree on the given ones. */
  public static Set<Column> determined(Plan plan, Collection<Column> given, Facts facts) {
    DependentKeys known = new DependentKeys(facts);
    known.collect(plan, false);
    return known.determined(given);
  }

  public static Plan reduce(Plan.Aggregate aggregate, Planning planning) {
    Plan input = aggregate.input();
    if (aggregate.calls().isEmpty() && isDistinct(input, aggregate.keys(), planning.facts())) {
      return input;
    } else if (aggregate.keys().size() < 2) {
      return aggregate;
    }
    DependentKeys known = new DependentKeys(planning.facts());
    known.collect(input, false);
    List<Column> keys = new ArrayList<>(aggregate.keys());
    List<AggregateCall> calls = new ArrayList<>(aggregate.calls());
    Map<Column, Column> standIns = new HashMap<>();
    List<Column> dearestFirst = new ArrayList<>(keys.reversed());
    dearestFirst.sort(Comparator.comparing(key -> key.type().kind().isInteger()));
    for (Column key : dearestFirst) {
      List<Column> others = keys.stream().filter(other -> !other.equals(key)).toList();
      if (!others.isEmpty() && known.determined(others).contains(key)) {
        keys.remove(key);
        calls.add(
            AggregateCall.of(
                planning.columns().copyOf(key), AggregateCall.Function.ANY_VALUE, key));
        standIns.put(key, calls.getLast().output());
      }
    }
    if (standIns.isEmpty()) {
      return aggregate;
    }
    // A copy, because a column must not be defined both beneath the grouping and above it.
    Copier.Copy copy = planning.copy(new Plan.Aggregate(input, keys, calls, aggregate.step()));
    List<Column> outputs = aggregate.outputs();
    return Projections.assigning(
        copy.plan(), outputs, Plans.map(outputs, c -> copy.of(standIns.getOrDefault(c, c))));
  }

  private static boolean isDistinct(Plan input, List<Column> keys, Facts facts) {
    return facts.isUnique(
            input,
            keys.stream().filter(key -> facts.isNeverNull(input, key)).collect(Collectors.toSet()))
        && !keys.isEmpty();
  }

  private Set<Column> determined(Collection<Column> given) {
    Set<Column> known = new HashSet<>(given);
    boolean grew = true;
    while (grew) {
      grew = false;
      for (Dependency dependency : dependencies) {
        grew |= known.containsAll(dependency.from()) && known.addAll(dependency.to());
      }
    }
    return known;
  }

  /** Where an outer join pads rows, only a key that is never NULL itself tells them from others. */
  private void collect(Plan plan, boolean padded) {
    switch (plan) {
      case Plan.Scan scan ->
          facts.uniqueKeys(scan).stream()
              .filter(key -> key.stream().allMatch(column -> facts.isNeverNull(scan, column)))
              .forEach(key -> dependencies.add(new Dependency(key, scan.outputs())));
      case Plan.Join join -> {
        if (join.kind() == JoinKind.INNER && !padded) {
          Equality.columnPairs(join).forEach(pair -> addBothWays(pair.left(), pair.right()));
        }
        if (join.kind() == JoinKind.LEFT && !padded && facts.matchesOnce(join, join.right())) {
          addLookup(join);
        }
        collect(join.left(), padded || join.kind().keepsUnmatchedRight());
        collect(join.right(), padded || join.kind() != JoinKind.INNER);
      }
      case Plan.Project project -> {
        Projections.computedBy(project).forEach(assignment -> add(assignment, padded));
        collect(project.input(), padded);
      }
      case Plan.Aggregate aggregate when !padded ->
          dependencies.add(new Dependency(aggregate.keys(), aggregate.outputs()));
      case Plan.Filter _, Plan.Sort _, Plan.Limit _, Plan.Window _, Plan.Generate _ ->
          collect(Plans.inputs(plan).getFirst(), padded);
      default -> {}
    }
  }

  /** What a left join finds for a row depends only on the columns by which it looks. */
  private void addLookup(Plan.Join join) {
    List<Column> used = Subqueries.readBy(join);
    used.retainAll(join.left().outputs());
    if (used.stream().allMatch(column -> column.type().hasOneForm())) {
      dependencies.add(new Dependency(used, join.right().outputs()));
    }
  }

  private void add(Plan.Assignment assignment, boolean padded) {
    Set<Column> inputs = Exprs.columns(assignment.value());
    if (assignment.value() instanceof Column source) {
      addBothWays(source, assignment.column());
    } else if (!padded && inputs.stream().allMatch(input -> input.type().hasOneForm())) {
      dependencies.add(new Dependency(inputs, List.of(assignment.column())));
    }
  }

  private void addBothWays(Column first, Column second) {
    dependencies.add(new Dependency(List.of(first), List.of(second)));
    dependencies.add(new Dependency(List.of(second), List.of(first)));
  }
}
