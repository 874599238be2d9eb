package px.optimizer.analysis;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import px.catalog.Attribute;
import px.catalog.Catalog;
import px.catalog.Relation;
import px.plan.AggregateCall;
import px.plan.Column;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.JoinKind;
import px.plan.Plan;
import px.plan.Plans;

/** What the catalog's constraints and a plan's shape prove about its rows. */
public final class Facts {
  /** Some proofs branch at every level of a plan. After so many steps in all, they just fail. */
  private static final int MOST_STEPS = 200_000;

  private final Catalog catalog;
  private final Function<Integer, Plan> shared;

  private int steps;

  public Facts(Catalog catalog, Function<Integer, Plan> shared) {
    this.catalog = catalog;
    this.shared = shared;
  }

  public boolean hasExactlyOneRow(Plan plan) {
    return ++steps < MOST_STEPS
        && switch (plan) {
          case Plan.Values values -> values.rows().size() == 1;
          case Plan.Aggregate aggregate -> aggregate.keys().isEmpty();
          case Plan.SharedScan scan -> hasExactlyOneRow(shared.apply(scan.id()));
          case Plan.Project _, Plan.Sort _, Plan.Window _ ->
              hasExactlyOneRow(Plans.inputs(plan).getFirst());
          case Plan.Join join ->
              join.kind() == JoinKind.INNER
                  && join.keys().isEmpty()
                  && join.condition().equals(Exprs.TRUE)
                  && hasExactlyOneRow(join.left())
                  && hasExactlyOneRow(join.right());
          default -> false;
        };
  }

  /**
   * Whether at most one row has any given values, none of them NULL, in these columns. Columns that
   * the plan does not define count as constants.
   */
  public boolean isUnique(Plan plan, Set<Column> given) {
    return ++steps < MOST_STEPS
        && switch (plan) {
          case Plan.Scan scan -> {
            Set<Column> fixed = fixedBy(scan.filter(), Subqueries.definedBy(scan), given);
            yield uniqueKeys(scan).stream().anyMatch(fixed::containsAll);
          }
          case Plan.Values values -> values.rows().size() <= 1;
          case Plan.SharedScan scan -> {
            Plan definition = shared.apply(scan.id());
            Set<Column> mapped = new HashSet<>();
            for (int i = 0; i < scan.outputs().size(); i++) {
              if (given.contains(scan.outputs().get(i))) {
                mapped.add(definition.outputs().get(i));
              }
            }
            yield isUnique(definition, mapped);
          }
          case Plan.Filter(Plan input, Expr condition) ->
              isUnique(input, fixedBy(condition, input.outputs(), given));
          case Plan.Project project -> {
            Set<Column> mapped = new HashSet<>();
            for (Plan.Assignment assignment : project.assignments()) {
              if (given.contains(assignment.column())
                  && Equality.plain(assignment.value()) instanceof Column source) {
                mapped.add(source);
              }
            }
            yield isUnique(project.input(), mapped);
          }
          case Plan.Join join -> isUniqueJoin(join, given);
          case Plan.Aggregate aggregate ->
              aggregate.step() != Plan.Aggregate.Step.PARTIAL
                  && given.containsAll(aggregate.keys());
          case Plan.Limit limit -> limit.count() <= 1 || isUnique(limit.input(), given);
          case Plan.Sort _, Plan.Window _ -> isUnique(Plans.inputs(plan).getFirst(), given);
          case Plan.Append _, Plan.Generate _, Plan.ReplicaSql _, Plan.Motion _ -> false;
        };
  }

  private boolean isUniqueJoin(Plan.Join join, Set<Column> given) {
    if (!join.kind().outputsRight()) {
      return isUnique(join.left(), given);
    } else if (!join.kind().outputsLeft()) {
      return isUnique(join.right(), given);
    }
    boolean byLeft =
        !join.kind().keepsUnmatchedRight()
            && isUnique(join.left(), given)
            && matchesOnce(join, join.right());
    return byLeft
        || (!join.kind().keepsUnmatchedLeft()
            && isUnique(join.right(), given)
            && matchesOnce(join, join.left()));
  }

  /** Whether each row of the join's other side matches at most one row of this side. */
  public boolean matchesOnce(Plan.Join join, Plan side) {
    Set<Column> fixed = fixedBy(join.condition(), side.outputs(), Set.of());
    for (Plan.JoinKey key : join.keys()) {
      if (!key.nullsEqual()) {
        Collections.addAll(fixed, key.left(), key.right());
      }
    }
    return isUnique(side, fixed);
  }

  /** Adds the columns that a condition equates to something that is the same for all rows. */
  private static Set<Column> fixedBy(Expr condition, List<Column> varying, Set<Column> given) {
    Set<Column> fixed = new HashSet<>(given);
    for (Expr term : Exprs.conjuncts(condition)) {
      if (Equality.of(term).orElse(null)
              instanceof Equality(Expr left, Expr right, boolean nullsEqual)
          && !nullsEqual
          && !Subqueries.occurIn(term)) {
        if (left instanceof Column column && !Exprs.usesAny(right, varying)) {
          fixed.add(column);
        }
        if (right instanceof Column column && !Exprs.usesAny(left, varying)) {
          fixed.add(column);
        }
      }
    }
    return fixed;
  }

  /** The unique keys whose columns the scan reads. Rows with a NULL in a key may repeat it. */
  public List<List<Column>> uniqueKeys(Plan.Scan scan) {
    Relation relation = catalog.relation(scan.table());
    if (relation.hasStorage() && !scan.leaves().equals(List.of(scan.table()))) {
      return List.of();
    }
    List<List<Column>> keys = new ArrayList<>();
    for (List<Integer> numbers : relation.uniqueKeys()) {
      List<Column> key = new ArrayList<>();
      numbers.forEach(
          number -> columnNamed(scan, relation.column(number).name()).ifPresent(key::add));
      if (key.size() == numbers.size()) {
        keys.add(key);
      }
    }
    return List.copyOf(keys);
  }

  /** Whether this one operator gives the same rows in whatever order it sees its input. */
  public static boolean isRepeatable(Plan operator) {
    return switch (operator) {
      case Plan.Limit _, Plan.Window _ -> false;
      case Plan.Aggregate aggregate ->
          aggregate.calls().stream()
              .noneMatch(call ->
                  call.function() == AggregateCall.Function.OTHER
                      || call.function() == AggregateCall.Function.MOMENTS
                      || (call.function() == AggregateCall.Function.SUM
                          && call.output().type().kind().isFloat()));
      default -> true;
    };
  }

  /** The column into which a scan reads one of its table's. */
  public static Optional<Column> columnNamed(Plan.Scan scan, String name) {
    for (Plan.Field field : scan.fields()) {
      if (!field.computed() && field.source().equals(name)) {
        return Optional.of(field.column());
      }
    }
    return Optional.empty();
  }

  /** Whether the expression is NULL for none of the plan's rows. */
  public boolean isNeverNull(Plan plan, Expr expr) {
    return ++steps < MOST_STEPS
        && switch (expr) {
          case Column column -> isNeverNullColumn(plan, column);
          case Expr.Const constant -> constant.text() != null;
          case Expr.IsNull _ -> true;
          case Expr.Compare _, Expr.And _, Expr.Or _, Expr.Not _, Expr.Relabel _ ->
              Exprs.children(expr).stream().allMatch(child -> isNeverNull(plan, child));
          case Expr.Coalesce coalesce ->
              coalesce.operands().stream().anyMatch(operand -> isNeverNull(plan, operand));
          default -> false;
        };
  }

  private boolean isNeverNullColumn(Plan plan, Column column) {
    return switch (plan) {
      case Plan.Scan scan ->
          Nulls.rejects(scan.filter(), List.of(column)) || isDeclaredNotNull(scan, column);
      case Plan.Filter(Plan input, Expr condition) ->
          Nulls.rejects(condition, List.of(column)) || isNeverNullColumn(input, column);
      case Plan.Project project ->
          project.assignments().stream()
              .anyMatch(a -> a.column().equals(column) && isNeverNull(project.input(), a.value()));
      case Plan.Join join ->
          (!join.kind().keepsUnmatchedRight() && isNeverNullColumn(join.left(), column))
              || (!join.kind().keepsUnmatchedLeft() && isNeverNullColumn(join.right(), column));
      case Plan.Aggregate aggregate ->
          aggregate.keys().contains(column) && isNeverNullColumn(aggregate.input(), column);
      case Plan.Sort _, Plan.Limit _, Plan.Window _, Plan.Generate _ ->
          isNeverNullColumn(Plans.inputs(plan).getFirst(), column);
      case Plan.Values _, Plan.SharedScan _, Plan.Append _, Plan.ReplicaSql _, Plan.Motion _ ->
          false;
    };
  }

  /** An heir may drop its parent's constraint, so every leaf must have it. */
  public boolean isDeclaredNotNull(Plan.Scan scan, Column column) {
    for (Plan.Field field : scan.fields()) {
      if (field.column().equals(column) && !field.computed()) {
        return scan.leaves().stream()
            .allMatch(leaf ->
                catalog
                    .relation(leaf)
                    .column(field.source())
                    .map(Attribute::notNull)
                    .orElse(false));
      }
    }
    return false;
  }
}
