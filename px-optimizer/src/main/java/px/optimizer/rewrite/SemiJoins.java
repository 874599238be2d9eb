package px.optimizer.rewrite;

import java.util.List;
import java.util.Optional;
import px.optimizer.Planning;
import px.optimizer.analysis.Copier;
import px.optimizer.analysis.Nulls;
import px.plan.Column;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.JoinKind;
import px.plan.Plan;
import px.plan.Plans;

/**
 * A mark join filtered by its mark is a semi join, or an anti join if by its negation. So is {@code
 * LEFT JOIN b ON a.k = b.k WHERE b.k IS NULL} an anti join: no matched row has a NULL there.
 *
 * @param plan outputs what the original join did
 * @param absorbed the condition that it makes needless
 */
record SemiJoins(Plan plan, Expr absorbed) {
  static Optional<SemiJoins> find(Plan.Join join, List<Expr> conditions, Planning planning) {
    Column mark = join.mark();
    for (Expr condition : conditions) {
      if (join.kind() == JoinKind.MARK && mark != null) {
        if (condition.equals(mark)) {
          return of(JoinKind.SEMI, join, condition, List.of(new Plan.Assignment(mark, Exprs.TRUE)));
        } else if (condition.equals(new Expr.Not(mark))) {
          return of(
              JoinKind.ANTI, join, condition, List.of(new Plan.Assignment(mark, Exprs.FALSE)));
        }
      } else if (join.kind() == JoinKind.LEFT
          && condition instanceof Expr.IsNull(Column column)
          && join.right().outputs().contains(column)
          && (Nulls.rejects(join.condition(), List.of(column))
              || planning.facts().isNeverNull(join.right(), column))) {
        return padded(join, condition, planning.copy(join.right()));
      }
    }
    return Optional.empty();
  }

  private static Optional<SemiJoins> padded(Plan.Join join, Expr condition, Copier.Copy right) {
    List<Plan.Assignment> nulls =
        Plans.map(join.right().outputs(), c -> new Plan.Assignment(c, Exprs.nullOf(c.type())));
    Expr matches = Exprs.substitute(join.condition(), right.renamed());
    return of(
        JoinKind.ANTI,
        Plans.join(join.kind(), join.left(), right.plan(), matches),
        condition,
        nulls);
  }

  private static Optional<SemiJoins> of(
      JoinKind kind, Plan.Join join, Expr absorbed, List<Plan.Assignment> constants) {
    Plan filtered = Plans.join(kind, join.left(), join.right(), join.condition());
    return Optional.of(new SemiJoins(Plans.extend(filtered, constants), absorbed));
  }
}
