package px.optimizer.rewrite;

import java.util.ArrayList;
import java.util.List;
import px.optimizer.Planning;
import px.optimizer.analysis.Failures;
import px.optimizer.analysis.Ordering;
import px.optimizer.analysis.Projections;
import px.plan.Column;
import px.plan.Exprs;
import px.plan.Plan;
import px.plan.Plans;
import px.plan.SortKey;
import px.plan.Type;

/**
 * A sort stays where its order shows: in the result, or in which rows a limit takes. The branches
 * of a UNION ALL come one after another in PostgreSQL, and people rely on that where each is sorted
 * or a single row, so such a union is sorted to match.
 */
public final class RemoveIdleSorts {
  private final Planning planning;

  private RemoveIdleSorts(Planning planning) {
    this.planning = planning;
  }

  public static Plan apply(Plan root, Planning planning) {
    RemoveIdleSorts rule = new RemoveIdleSorts(planning);
    planning
        .sharedBelow(root)
        .forEach(id -> planning.redefine(id, rule.visit(planning.shared(id).plan(), false)));
    return rule.visit(root, true);
  }

  private Plan visit(Plan plan, boolean orderShows) {
    return switch (plan) {
      case Plan.Sort sort when !orderShows -> visit(sort.input(), false);
      case Plan.Limit limit when !Failures.isFence(limit) -> below(plan, true);
      case Plan.Filter _, Plan.Project _, Plan.Generate _, Plan.Limit _ -> below(plan, orderShows);
      case Plan.Append append
          when orderShows && append.inputs().stream().allMatch(this::hasOrder) ->
          below(inOrder(append), false);
      default -> below(plan, false);
    };
  }

  private Plan below(Plan plan, boolean orderShows) {
    return Plans.mapInputs(plan, input -> visit(input, orderShows));
  }

  private boolean hasOrder(Plan branch) {
    return planning.facts().hasExactlyOneRow(branch) || !Ordering.of(branch).keys().isEmpty();
  }

  private Plan inOrder(Plan.Append append) {
    List<Plan> branches = new ArrayList<>();
    for (Plan branch : append.inputs()) {
      Ordering ordering = Ordering.of(branch);
      Projections numbers = new Projections(planning.columns());
      List<Column> outputs = new ArrayList<>(branch.outputs());
      Plan rows = ordering.plan();
      outputs.add(numbers.columnFor(Exprs.bigint(branches.size())));
      if (ordering.keys().isEmpty()) {
        outputs.add(numbers.columnFor(Exprs.bigint(-1)));
      } else {
        outputs.add(planning.columns().create("row_number", Type.INT8));
        rows = Ordering.numbered(rows, List.of(), ordering.keys(), outputs.getLast());
      }
      branches.add(Plans.select(numbers.over(rows), outputs));
    }
    List<Column> order =
        List.of(
            planning.columns().create("branch", Type.INT8),
            planning.columns().create("row_number", Type.INT8));
    Plan all = new Plan.Append(branches, Plans.concat(append.outputs(), order));
    return new Plan.Sort(all, Plans.map(order, SortKey::ascending), Plan.Limit.ALL);
  }
}
