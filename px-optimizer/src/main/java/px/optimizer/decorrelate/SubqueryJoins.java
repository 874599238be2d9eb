package px.optimizer.decorrelate;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import px.catalog.SqlState;
import px.optimizer.Planning;
import px.optimizer.analysis.Copier;
import px.optimizer.analysis.Equality;
import px.optimizer.analysis.Facts;
import px.optimizer.analysis.Projections;
import px.optimizer.analysis.Subqueries;
import px.plan.AggregateCall;
import px.plan.Column;
import px.plan.Comparison;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.JoinKind;
import px.plan.Plan;
import px.plan.Plans;
import px.plan.Type;

/** Joins a plan with the subqueries of expressions over its rows. */
final class SubqueryJoins {
  /** What a NULL result is as good as. A WHERE clause does not tell it from false. */
  enum NullAs {
    FALSE,
    TRUE,
    NULL;

    NullAs negated() {
      return this == NULL ? NULL : this == TRUE ? FALSE : TRUE;
    }
  }

  private static final Expr UNKNOWN = Exprs.nullOf(Type.BOOL);

  private final Planning planning;
  private Plan plan;

  SubqueryJoins(Planning planning, Plan plan) {
    this.planning = planning;
    this.plan = plan;
  }

  /** The plan, joined with all that has been lowered. */
  Plan plan() {
    return plan;
  }

  /** The expression over {@link #plan}, without subqueries. Their own plans must hold none. */
  Expr lower(Expr expr, NullAs nullAs) {
    return switch (expr) {
      case Expr.And _, Expr.Or _ -> Exprs.mapChildren(expr, term -> lower(term, nullAs));
      case Expr.Not(Expr operand) -> new Expr.Not(lower(operand, nullAs.negated()));
      case Expr.Subquery subquery ->
          switch (subquery.form()) {
            case SCALAR -> scalar(subquery.plan(), subquery.operand());
            case EXISTS -> exists(subquery.plan());
            case ANY -> any(subquery.plan(), lower(subquery.operand(), NullAs.NULL), nullAs);
          };
      default -> Exprs.mapChildren(expr, child -> lower(child, NullAs.NULL));
    };
  }

  /** A second row is an error only for the rows that use the value. */
  private Expr scalar(Plan subquery, Expr operand) {
    Facts facts = planning.facts();
    if (facts.hasExactlyOneRow(subquery)) {
      join(JoinKind.INNER, subquery, Exprs.TRUE, null);
      return operand;
    }
    boolean single = facts.isUnique(subquery, Set.of());
    if (single && isCorrelated(subquery)) {
      join(JoinKind.LEFT, subquery, Exprs.TRUE, null);
      return operand;
    }
    Projections arguments = new Projections(planning.columns());
    AggregateCall value =
        call(AggregateCall.Function.ANY_VALUE, operand.type(), arguments.columnFor(operand));
    AggregateCall count = call(AggregateCall.Function.COUNT, Type.INT8);
    aggregate(arguments.over(subquery), List.of(value, count));
    if (single) {
      return value.output();
    }
    Expr error =
        new Expr.Raise(
            SqlState.CARDINALITY_VIOLATION,
            "more than one row returned by a subquery used as an expression",
            operand.type());
    return Exprs.when(
        new Expr.Compare(Comparison.GREATER, count.output(), Exprs.bigint(1)),
        error,
        value.output());
  }

  private Expr exists(Plan subquery) {
    Plan rows = whatDecidesExistence(subquery);
    if (isCorrelated(rows)) {
      return mark(rows, Exprs.TRUE);
    }
    AggregateCall count = call(AggregateCall.Function.COUNT, Type.INT8);
    aggregate(new Plan.Limit(rows, 0, 1), List.of(count));
    return new Expr.Compare(Comparison.GREATER, count.output(), Exprs.bigint(0));
  }

  private static Plan whatDecidesExistence(Plan plan) {
    boolean idle =
        switch (plan) {
          case Plan.Project _, Plan.Sort _, Plan.Window _ -> true;
          case Plan.Limit limit -> limit.offset() == 0 && limit.count() > 0;
          case Plan.Aggregate aggregate -> !aggregate.keys().isEmpty();
          default -> false;
        };
    return idle ? whatDecidesExistence(Plans.inputs(plan).getFirst()) : plan;
  }

  private Expr any(Plan subquery, Expr test, NullAs nullAs) {
    boolean independent = Subqueries.outerColumns(subquery).isEmpty();
    Expr.Compare facing = facing(test, subquery.outputs());
    Equality equality = facing == null ? null : Equality.of(facing).orElse(null);
    if (independent && facing != null && hasExtremes(facing)) {
      return byExtremes(subquery, facing);
    } else if (nullAs == NullAs.FALSE
        || planning
            .facts()
            .isNeverNull(Plans.join(JoinKind.INNER, plan, subquery, Exprs.TRUE), test)) {
      return mark(subquery, test);
    } else if (independent && equality != null && !equality.nullsEqual()) {
      return nullAwareMark(subquery, equality);
    } else if (nullAs == NullAs.TRUE && !independent) {
      return mark(subquery, new Expr.Coalesce(List.of(test, Exprs.TRUE), Type.BOOL));
    }
    Plan rows = independent ? planning.reusable("subquery", subquery) : subquery;
    List<Expr> unknown = new ArrayList<>();
    for (Expr cause : causesOfNull(test, rows.outputs())) {
      Copier.Copy copy = planning.copy(rows);
      unknown.add(
          mark(
              copy.plan(),
              Exprs.substitute(Exprs.and(cause, new Expr.IsNull(test)), copy.renamed())));
    }
    return Exprs.or(List.of(mark(rows, test), Exprs.and(Exprs.or(unknown), UNKNOWN)));
  }

  /**
   * Conditions, each on one side alone, of which one holds whenever the test is NULL. Few rows meet
   * them, which spares a row comparison the trial of every pair.
   */
  private static List<Expr> causesOfNull(Expr test, List<Column> inner) {
    List<Expr> onLeft = new ArrayList<>();
    List<Expr> onRight = new ArrayList<>();
    for (Expr term : Exprs.conjuncts(test)) {
      Expr.Compare compare = facing(term, inner);
      if (compare == null) {
        return List.of(Exprs.TRUE);
      }
      onLeft.add(new Expr.IsNull(compare.left()));
      onRight.add(new Expr.IsNull(compare.right()));
    }
    return List.of(Exprs.or(onLeft), Exprs.or(onRight));
  }

  /** The test as a comparison of an outer value with, on the right, one of the subquery's. */
  private static Expr.@Nullable Compare facing(Expr test, List<Column> inner) {
    if (!(test instanceof Expr.Compare(Comparison operator, Expr left, Expr right))) {
      return null;
    } else if (!Exprs.usesAny(left, inner) && Exprs.usesOnly(right, inner)) {
      return new Expr.Compare(operator, left, right);
    }
    return !Exprs.usesAny(right, inner) && Exprs.usesOnly(left, inner)
        ? new Expr.Compare(operator.flipped(), /* left= */ right, /* right= */ left)
        : null;
  }

  private static boolean hasExtremes(Expr.Compare test) {
    return (test.operator().needsOrder() || test.operator() == Comparison.NOT_EQUAL)
        && test.right().type().equatesNatively();
  }

  /** {@code x > ANY (s)} holds if it does for the least value of {@code s}. */
  private Expr byExtremes(Plan subquery, Expr.Compare test) {
    Projections arguments = new Projections(planning.columns());
    Column value = arguments.columnFor(test.right());
    AggregateCall least = call(AggregateCall.Function.MIN, value.type(), value);
    AggregateCall greatest = call(AggregateCall.Function.MAX, value.type(), value);
    AggregateCall rows = call(AggregateCall.Function.COUNT, Type.INT8);
    AggregateCall values = call(AggregateCall.Function.COUNT, Type.INT8, value);
    aggregate(arguments.over(subquery), List.of(least, greatest, rows, values));
    List<AggregateCall> deciding =
        switch (test.operator()) {
          case GREATER, GREATER_OR_EQUAL -> List.of(least);
          case LESS, LESS_OR_EQUAL -> List.of(greatest);
          default -> List.of(least, greatest);
        };
    List<Expr> outcomes = new ArrayList<>();
    deciding.forEach(
        extreme -> outcomes.add(new Expr.Compare(test.operator(), test.left(), extreme.output())));
    outcomes.add(
        Exprs.and(new Expr.Compare(Comparison.GREATER, rows.output(), values.output()), UNKNOWN));
    return Exprs.and(
        new Expr.Compare(Comparison.GREATER, rows.output(), Exprs.bigint(0)), Exprs.or(outcomes));
  }

  private Expr nullAwareMark(Plan subquery, Equality equality) {
    Projections left = new Projections(planning.columns());
    Projections right = new Projections(planning.columns());
    boolean own = Exprs.usesOnly(equality.left(), plan.outputs());
    Expr outer = own ? equality.left() : new Expr.Relabel(equality.left(), equality.left().type());
    Plan.JoinKey key =
        new Plan.JoinKey(left.columnFor(outer), right.columnFor(equality.right()), false);
    Column mark = planning.columns().create("matched", Type.BOOL);
    plan =
        new Plan.Join(
            JoinKind.NULL_AWARE_MARK,
            left.over(plan),
            right.over(subquery),
            List.of(key),
            Exprs.TRUE,
            mark);
    return mark;
  }

  private Column mark(Plan subquery, Expr condition) {
    Column mark = planning.columns().create("matched", Type.BOOL);
    join(JoinKind.MARK, subquery, condition, mark);
    return mark;
  }

  private void aggregate(Plan subquery, List<AggregateCall> calls) {
    join(
        JoinKind.INNER,
        new Plan.Aggregate(subquery, List.of(), calls, Plan.Aggregate.Step.SINGLE),
        Exprs.TRUE,
        null);
  }

  private void join(JoinKind kind, Plan subquery, Expr condition, @Nullable Column mark) {
    plan = new DependentJoin(planning, plan).join(kind, subquery, condition, mark);
  }

  private AggregateCall call(AggregateCall.Function function, Type type, Column... arguments) {
    return AggregateCall.of(
        planning.columns().create(function.name().toLowerCase(Locale.ROOT), type),
        function,
        arguments);
  }

  private boolean isCorrelated(Plan subquery) {
    return !Collections.disjoint(Subqueries.outerColumns(subquery), plan.outputs());
  }
}
