package px.optimizer.join;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import px.optimizer.Planning;
import px.optimizer.analysis.Copier;
import px.optimizer.analysis.Projections;
import px.optimizer.cost.Estimator;
import px.plan.Column;
import px.plan.Exprs;
import px.plan.JoinKind;
import px.plan.Plan;
import px.plan.Plans;

/**
 * A grouping that is then joined by its key need not compute the groups that nothing will match. If
 * the other side's keys come from a table with a selective filter, a second reading of that table
 * semi-joins the grouping's input. Whole groups go or stay, and those that go had no match. The
 * same serves the partitions of a window.
 */
public final class FilterGroupsByKeys {
  /** Worth a second reading only if it leaves at most this share of the rows. */
  private static final double MOST_KEPT = 0.3;

  private static final double FEWEST_ROWS = 10_000;

  private final Planning planning;
  private final Estimator estimator;

  /** A scan, and its column that has every value that some other column has. */
  private record Source(Plan.Scan scan, Column column) {}

  private FilterGroupsByKeys(Planning planning) {
    this.planning = planning;
    this.estimator = planning.estimator();
  }

  public static Plan apply(Plan root, Planning planning) {
    FilterGroupsByKeys rule = new FilterGroupsByKeys(planning);
    return Plans.rewrite(root, node -> node instanceof Plan.Join join ? rule.join(join) : node);
  }

  private Plan join(Plan.Join join) {
    Plan left = join.left();
    Plan right = join.right();
    for (Plan.JoinKey key : join.keys()) {
      if (key.nullsEqual() || join.kind() == JoinKind.NULL_AWARE_MARK) {
        continue;
      }
      if (!join.kind().keepsUnmatchedLeft()) {
        left = reduce(left, key.left(), () -> sources(join.right(), key.right()));
      }
      if (!join.kind().keepsUnmatchedRight()) {
        right = reduce(right, key.right(), () -> sources(join.left(), key.left()));
      }
    }
    return Plans.withInputs(join, List.of(left, right));
  }

  /** Finds the grouping that a key comes from. */
  private Plan reduce(Plan plan, Column key, Supplier<List<Source>> sources) {
    return switch (plan) {
      case Plan.Filter _ -> Plans.mapInputs(plan, input -> reduce(input, key, sources));
      case Plan.Project project
          when Projections.definitions(project).getOrDefault(key, key) instanceof Column from ->
          Plans.mapInputs(plan, input -> reduce(input, from, sources));
      case Plan.Join join when join.kind() == JoinKind.INNER ->
          Plans.mapInputs(
              plan, input -> input.outputs().contains(key) ? reduce(input, key, sources) : input);
      case Plan.Aggregate aggregate when aggregate.keys().contains(key) ->
          Plans.mapInputs(plan, input -> semiJoin(input, key, sources));
      case Plan.Window window when window.partition().contains(key) ->
          Plans.mapInputs(plan, input -> semiJoin(input, key, sources));
      default -> plan;
    };
  }

  private Plan semiJoin(Plan input, Column key, Supplier<List<Source>> sources) {
    double rows = estimator.rows(input);
    if (rows < FEWEST_ROWS) {
      return input;
    }
    Plan best = input;
    double fewest = rows * MOST_KEPT;
    for (Source source : sources.get()) {
      Copier.Copy copy = planning.copy(source.scan());
      List<Plan.JoinKey> keys = List.of(new Plan.JoinKey(key, copy.of(source.column()), false));
      Plan reduced = new Plan.Join(JoinKind.SEMI, input, copy.plan(), keys, Exprs.TRUE, null);
      double kept = estimator.rows(reduced);
      if (kept < fewest
          && estimator.rows(source.scan()) < rows * MOST_KEPT
          && estimator.tables().rows(source.scan()) < 4 * rows) {
        best = reduced;
        fewest = kept;
      }
    }
    return best;
  }

  private static List<Source> sources(Plan plan, Column column) {
    return switch (plan) {
      case Plan.Scan scan ->
          scan.outputs().contains(column) ? List.of(new Source(scan, column)) : List.of();
      case Plan.Project project ->
          Projections.definitions(project).getOrDefault(column, column) instanceof Column from
              ? sources(project.input(), from)
              : List.of();
      case Plan.Join join -> {
        List<Source> found = new ArrayList<>(sources(join.left(), column));
        found.addAll(sources(join.right(), column));
        for (Plan.JoinKey key : join.keys()) {
          if (key.left().equals(column) && !join.kind().keepsUnmatchedLeft()) {
            found.addAll(sources(join.right(), key.right()));
          } else if (key.right().equals(column) && !join.kind().keepsUnmatchedRight()) {
            found.addAll(sources(join.left(), key.left()));
          }
        }
        yield found;
      }
      case Plan.Filter _,
          Plan.Aggregate _,
          Plan.Window _,
          Plan.Sort _,
          Plan.Limit _,
          Plan.Generate _ ->
          sources(Plans.inputs(plan).getFirst(), column);
      default -> List.of();
    };
  }
}
