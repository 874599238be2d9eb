package px.optimizer.rewrite;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import px.optimizer.analysis.Nulls;
import px.optimizer.analysis.Projections;
import px.plan.Column;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.JoinKind;
import px.plan.Plan;
import px.plan.Plans;

/**
 * {@code a LEFT JOIN b ... WHERE b.x > 0} is an inner join: the condition above it discards every
 * row that the join would pad with NULLs. A full join loses one side's padding or both alike.
 */
public final class SimplifyOuterJoins {
  private SimplifyOuterJoins() {}

  public static Plan apply(Plan root) {
    boolean any =
        Plans.any(
            root,
            node ->
                node instanceof Plan.Join j
                    && (j.kind() == JoinKind.LEFT || j.kind() == JoinKind.FULL));
    return any ? visit(root, List.of()) : root;
  }

  /** Takes conditions that a row of the plan must meet to matter. */
  private static Plan visit(Plan plan, List<Expr> required) {
    return switch (plan) {
      case Plan.Filter filter -> below(plan, plus(required, filter.condition()));
      case Plan.Project project -> {
        Map<Column, Expr> definitions = Projections.definitions(project);
        yield below(
            plan,
            required.stream()
                .flatMap(term -> Projections.inline(term, definitions).stream())
                .toList());
      }
      case Plan.Sort _ -> below(plan, required);
      case Plan.Aggregate aggregate ->
          below(
              plan,
              required.stream()
                  .filter(t -> !aggregate.keys().isEmpty() && Exprs.usesOnly(t, aggregate.keys()))
                  .toList());
      case Plan.Join join -> join(strengthen(join, required), required);
      default -> below(plan, List.of());
    };
  }

  private static Plan below(Plan plan, List<Expr> required) {
    return Plans.mapInputs(plan, input -> visit(input, required));
  }

  private static Plan.Join strengthen(Plan.Join join, List<Expr> required) {
    if (join.kind() != JoinKind.LEFT && join.kind() != JoinKind.FULL) {
      return join;
    }
    boolean padsRight = !rejects(required, join.right());
    boolean padsLeft = join.kind() == JoinKind.FULL && !rejects(required, join.left());
    if (padsLeft) {
      return padsRight
          ? join
          : Plans.join(
              JoinKind.LEFT, /* left= */ join.right(), /* right= */ join.left(), join.condition());
    }
    return Plans.join(
        padsRight ? JoinKind.LEFT : JoinKind.INNER, join.left(), join.right(), join.condition());
  }

  private static Plan join(Plan.Join join, List<Expr> required) {
    List<Expr> all = plus(required, join.condition());
    List<Expr> own = Exprs.conjuncts(join.condition());
    return switch (join.kind()) {
      case INNER, SEMI -> below(join, all);
      case FULL -> below(join, List.of());
      default ->
          Plans.withInputs(join, List.of(visit(join.left(), required), visit(join.right(), own)));
    };
  }

  private static boolean rejects(List<Expr> required, Plan side) {
    Set<Column> padded = new HashSet<>(side.outputs());
    return required.stream().anyMatch(term -> Nulls.rejects(term, padded));
  }

  private static List<Expr> plus(List<Expr> required, Expr condition) {
    return Plans.concat(required, Exprs.conjuncts(condition));
  }
}
