package px.optimizer.join;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import px.optimizer.analysis.Equality;
import px.optimizer.analysis.Failures;
import px.optimizer.analysis.Projections;
import px.plan.Column;
import px.plan.Columns;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.JoinKind;
import px.plan.Plan;
import px.plan.Plans;

/** Splits a join's condition into the keys that the engine hashes and the rest. */
final class JoinKeys {
  private JoinKeys() {}

  static Plan.Join extract(Plan.Join join, Columns columns) {
    List<Column> rightColumns = join.right().outputs();
    Projections left = new Projections(columns);
    Projections right = new Projections(columns);
    List<Plan.JoinKey> keys = new ArrayList<>(join.keys());
    List<Expr> rest = new ArrayList<>();
    for (Expr term : Exprs.conjuncts(join.condition())) {
      Equality.against(term, rightColumns)
          .ifPresentOrElse(
              e ->
                  keys.add(
                      new Plan.JoinKey(
                          left.columnFor(e.left()), right.columnFor(e.right()), e.nullsEqual())),
              () -> rest.add(term));
    }
    // As a key, a test of the left row alone spares the rows that fail it the trial of every pair.
    if (keys.isEmpty() && !rest.isEmpty() && !Exprs.usesAny(rest.getFirst(), rightColumns)) {
      keys.add(
          new Plan.JoinKey(left.columnFor(rest.removeFirst()), right.columnFor(Exprs.TRUE), false));
    }
    rest.sort(Comparator.comparing(Failures::canFail));
    return new Plan.Join(
        join.kind(),
        left.over(join.left()),
        right.over(join.right()),
        keys,
        Exprs.and(rest),
        join.mark());
  }

  /** The kind that gives the same rows with the sides exchanged; null if there is none. */
  static @Nullable JoinKind mirrored(JoinKind kind) {
    return switch (kind) {
      case INNER, FULL -> kind;
      case LEFT -> JoinKind.RIGHT;
      case RIGHT -> JoinKind.LEFT;
      case SEMI -> JoinKind.RIGHT_SEMI;
      case RIGHT_SEMI -> JoinKind.SEMI;
      case ANTI -> JoinKind.RIGHT_ANTI;
      case RIGHT_ANTI -> JoinKind.ANTI;
      case MARK -> JoinKind.RIGHT_MARK;
      case RIGHT_MARK -> JoinKind.MARK;
      case NULL_AWARE_MARK -> null;
    };
  }

  /** The same join, building its other side. */
  static Plan.Join mirrored(Plan.Join join) {
    return new Plan.Join(
        Objects.requireNonNull(mirrored(join.kind())),
        /* left= */ join.right(),
        /* right= */ join.left(),
        Plans.map(
            join.keys(),
            key ->
                new Plan.JoinKey(
                    /* left= */ key.right(), /* right= */ key.left(), key.nullsEqual())),
        join.condition(),
        join.mark());
  }
}
