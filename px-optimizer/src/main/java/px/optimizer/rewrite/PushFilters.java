package px.optimizer.rewrite;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import px.optimizer.Planning;
import px.optimizer.analysis.Equality;
import px.optimizer.analysis.Failures;
import px.optimizer.analysis.Projections;
import px.plan.Column;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.JoinKind;
import px.plan.Plan;
import px.plan.Plans;

/**
 * Moves each condition down to the first operator that has its columns.
 *
 * <p>Conditions keep their order, those written further in coming first, so {@code b <> 0} still
 * guards {@code a / b > 1}. One that can fail does not pass a grouping, a window or a fence ahead
 * of an earlier one. It does pass joins, as it would in PostgreSQL.
 */
public final class PushFilters {
  private final Planning planning;

  private PushFilters(Planning planning) {
    this.planning = planning;
  }

  /** Also within shared plans, where it keeps the rows that any of their readers wants. */
  public static Plan apply(Plan root, Planning planning) {
    PushFilters rule = new PushFilters(planning);
    Plan pushed = rule.push(root, List.of());
    List<Plan> readers = new ArrayList<>(List.of(pushed));
    for (int id : planning.sharedBelow(root).reversed()) {
      Plan definition = planning.shared(id).plan();
      readers.add(rule.push(definition, SharedFilters.wanted(id, definition, readers)));
      planning.redefine(id, readers.getLast());
    }
    return pushed;
  }

  private Plan push(Plan plan, List<Expr> conditions) {
    if (conditions.stream()
        .anyMatch(term -> term instanceof Expr.Const && !term.equals(Exprs.TRUE))) {
      return new Plan.Values(List.of(), plan.outputs());
    }
    return switch (plan) {
      case Plan.Filter filter ->
          push(filter.input(), Plans.concat(Exprs.conjuncts(filter.condition()), conditions));
      case Plan.Scan scan ->
          Plans.scanWith(
              scan,
              scan.fields(),
              Exprs.and(Plans.concat(List.of(scan.filter()), conditions)),
              scan.outputs());
      case Plan.Project project -> project(project, conditions);
      case Plan.Join join -> join(join, conditions);
      case Plan.Aggregate aggregate ->
          through(
              plan,
              conditions,
              term -> !aggregate.keys().isEmpty() && keepsGroupsWhole(term, aggregate.keys()));
      case Plan.Window window ->
          through(plan, conditions, term -> keepsGroupsWhole(term, window.partition()));
      case Plan.Generate generate ->
          through(plan, conditions, term -> Exprs.usesOnly(term, generate.input().outputs()));
      case Plan.Sort _ -> through(plan, conditions, _ -> true);
      case Plan.Limit limit ->
          through(plan, conditions, term -> Failures.isFence(limit) && !Failures.canFail(term));
      case Plan.Append append ->
          new Plan.Append(
              Plans.map(append.inputs(), input -> branch(append, input, conditions)),
              append.outputs());
      case Plan.Values _, Plan.SharedScan _, Plan.ReplicaSql _, Plan.Motion _ ->
          Plans.filter(plan, conditions);
    };
  }

  private Plan through(Plan plan, List<Expr> conditions, Predicate<Expr> passes) {
    List<Expr> below = new ArrayList<>();
    List<Expr> above = new ArrayList<>();
    for (Expr term : conditions) {
      (passes.test(term) && (above.isEmpty() || !Failures.canFail(term)) ? below : above).add(term);
    }
    below.addAll(ImpliedOr.where(passes, above));
    return Plans.filter(Plans.mapInputs(plan, input -> push(input, below)), above);
  }

  /** {@code k::text = '1.0'} would split the group in which 1.0 and 1.00 meet. */
  private static boolean keepsGroupsWhole(Expr term, List<Column> keys) {
    return switch (term) {
      case Column column -> keys.contains(column) && column.type().hasOneForm();
      case Expr.Compare _, Expr.InList _, Expr.IsNull _ ->
          Exprs.children(term).stream()
              .allMatch(side ->
                  (side instanceof Column key && keys.contains(key))
                      || keepsGroupsWhole(side, keys));
      default -> Exprs.children(term).stream().allMatch(child -> keepsGroupsWhole(child, keys));
    };
  }

  /** Its outputs stay exactly as they are, for they may count by position. */
  private Plan project(Plan.Project project, List<Expr> conditions) {
    Map<Column, Expr> definitions =
        conditions.isEmpty() ? Map.of() : Projections.definitions(project);
    List<Expr> below = new ArrayList<>();
    List<Expr> above = new ArrayList<>();
    for (Expr term : conditions) {
      Optional<Expr> inlined =
          above.isEmpty() ? Projections.inline(term, definitions) : Optional.empty();
      inlined.ifPresentOrElse(
          e -> below.addAll(Exprs.conjuncts(e.equals(term) ? e : Simplify.apply(e))),
          () -> above.add(term));
    }
    Plan pushed = new Plan.Project(push(project.input(), below), project.assignments());
    return above.isEmpty() ? pushed : Plans.select(Plans.filter(pushed, above), project.outputs());
  }

  private Plan branch(Plan.Append append, Plan input, List<Expr> conditions) {
    Map<Column, Expr> own = new HashMap<>();
    Projections.byPosition(append.outputs(), input.outputs())
        .forEach((output, column) -> own.put(output, Projections.retyped(column, output.type())));
    return push(input, Plans.map(conditions, term -> Exprs.substitute(term, own)));
  }

  private Plan join(Plan.Join join, List<Expr> conditions) {
    SemiJoins semi = SemiJoins.find(join, conditions, planning).orElse(null);
    if (semi != null) {
      return push(
          semi.plan(), conditions.stream().filter(term -> !term.equals(semi.absorbed())).toList());
    }
    JoinKind kind = join.kind();
    List<Expr> own = new ArrayList<>(Exprs.conjuncts(join.condition()));
    List<Expr> above = new ArrayList<>();
    (kind == JoinKind.INNER ? own : above).addAll(conditions);
    Set<Column> leftColumns = new HashSet<>(join.left().outputs());
    List<Expr> toLeft = new ArrayList<>();
    List<Expr> toRight = List.of();
    if (!kind.keepsUnmatchedLeft()) {
      toLeft.addAll(take(own, leftColumns));
    }
    if (!kind.keepsUnmatchedRight()) {
      toLeft.addAll(take(above, leftColumns));
      toRight = take(own, new HashSet<>(join.right().outputs()));
    }
    Plan left = push(join.left(), toLeft);
    Plan right = push(join.right(), toRight);
    Plan.Join pushed = new Plan.Join(kind, left, right, join.keys(), Exprs.and(own), join.mark());
    return Plans.filter(withTransitiveConditions(pushed), above);
  }

  /** Removes and returns the conditions on these columns alone, and adds what the others imply. */
  private static List<Expr> take(List<Expr> conditions, Set<Column> columns) {
    List<Expr> taken = new ArrayList<>();
    conditions.removeIf(term -> Exprs.usesOnly(term, columns) && taken.add(term));
    taken.addAll(ImpliedOr.where(term -> Exprs.usesOnly(term, columns), conditions));
    return taken;
  }

  private Plan withTransitiveConditions(Plan.Join join) {
    if (join.kind() == JoinKind.FULL || join.kind() == JoinKind.NULL_AWARE_MARK) {
      return join;
    }
    List<Plan.JoinKey> pairs = Equality.columnPairs(join);
    List<Expr> toRight = TransitiveConditions.onto(join.right(), join.left(), pairs);
    List<Expr> toLeft =
        join.kind().keepsUnmatchedLeft()
            ? List.of()
            : TransitiveConditions.onto(join.left(), join.right(), pairs);
    return Plans.withInputs(
        join,
        List.of(
            toLeft.isEmpty() ? join.left() : push(join.left(), toLeft),
            toRight.isEmpty() ? join.right() : push(join.right(), toRight)));
  }
}
