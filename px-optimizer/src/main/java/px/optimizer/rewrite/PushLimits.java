package px.optimizer.rewrite;

import com.google.common.math.LongMath;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import px.optimizer.analysis.Failures;
import px.optimizer.analysis.Projections;
import px.plan.Column;
import px.plan.Exprs;
import px.plan.JoinKind;
import px.plan.Plan;
import px.plan.Plans;
import px.plan.SortKey;

/**
 * Tells the operators beneath a limit how few rows are wanted. A sort keeps only so many, and the
 * projection under it leaves until afterwards what is not a key and cannot fail. Each branch of a
 * union, and the left side of a left join, need give no more. The limit itself stays.
 */
public final class PushLimits {
  private PushLimits() {}

  public static Plan apply(Plan root) {
    return Plans.rewrite(root, node -> node instanceof Plan.Limit limit ? limit(limit) : node);
  }

  private static Plan limit(Plan.Limit limit) {
    if (limit.count() == Plan.Limit.ALL) {
      return limit;
    }
    long wanted = LongMath.saturatedAdd(limit.offset(), limit.count());
    return switch (limit.input()) {
      case Plan.Project project ->
          Plans.withInputs(
              project,
              List.of(limit(new Plan.Limit(project.input(), limit.offset(), limit.count()))));
      case Plan.Limit fence when Failures.isFence(fence) ->
          limit(new Plan.Limit(fence.input(), limit.offset(), limit.count()));
      case Plan.Sort sort -> top(limit, sort, wanted);
      case Plan.Append append ->
          Plans.withInputs(
              limit,
              List.of(Plans.mapInputs(append, branch -> limit(new Plan.Limit(branch, 0, wanted)))));
      case Plan.Join join when join.kind() == JoinKind.LEFT ->
          Plans.withInputs(
              limit,
              List.of(
                  Plans.withInputs(
                      join, List.of(limit(new Plan.Limit(join.left(), 0, wanted)), join.right()))));
      default -> limit;
    };
  }

  private static Plan top(Plan.Limit limit, Plan.Sort sort, long wanted) {
    Plan input = sort.input();
    List<Column> keys = Plans.map(sort.keys(), SortKey::column);
    List<Plan.Assignment> late = new ArrayList<>();
    if (input instanceof Plan.Project project) {
      late.addAll(Projections.computedBy(project));
      late.removeIf(
          assignment -> keys.contains(assignment.column()) || Failures.canFail(assignment.value()));
      List<Plan.Assignment> early = new ArrayList<>(project.assignments());
      early.removeAll(late);
      Set<Column> needed = new LinkedHashSet<>();
      late.forEach(assignment -> Exprs.collectColumns(assignment.value(), needed));
      input = Projections.passing(new Plan.Project(project.input(), early), needed);
    }
    return Plans.extend(
        Plans.withInputs(limit, List.of(new Plan.Sort(input, sort.keys(), wanted))), late);
  }
}
