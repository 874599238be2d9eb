package px.optimizer.analysis;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import px.plan.AggregateCall;
import px.plan.Column;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.Plan;
import px.plan.Plans;
import px.plan.SortKey;
import px.plan.WindowCall;

/** Walks that enter the plans of subqueries. */
public final class Subqueries {
  private Subqueries() {}

  public static boolean occurIn(Expr expr) {
    return Exprs.any(expr, Expr.Subquery.class::isInstance);
  }

  /** Whether this one node evaluates a subquery. */
  public static boolean occurAt(Plan node) {
    for (Expr expr : Plans.expressions(node)) {
      if (occurIn(expr)) {
        return true;
      }
    }
    return false;
  }

  public static void forEachNode(Plan root, Consumer<Plan> action) {
    Plans.forEach(
        root,
        node -> {
          action.accept(node);
          Plans.expressions(node).forEach(expr -> forEachNode(expr, action));
        });
  }

  private static void forEachNode(Expr expr, Consumer<Plan> action) {
    if (expr instanceof Expr.Subquery subquery) {
      forEachNode(subquery.plan(), action);
    }
    Exprs.children(expr).forEach(child -> forEachNode(child, action));
  }

  /** Replaces the plans of the subqueries that this one node evaluates. */
  public static Plan mapPlans(Plan node, UnaryOperator<Plan> f) {
    if (!occurAt(node)) {
      return node;
    }
    UnaryOperator<Expr> replace =
        expr ->
            expr instanceof Expr.Subquery s
                ? new Expr.Subquery(s.form(), f.apply(s.plan()), s.operand(), s.type())
                : expr;
    return Plans.mapExpressions(node, expr -> Exprs.rewrite(expr, replace));
  }

  /** The columns that a plan uses but does not define. */
  public static Set<Column> outerColumns(Plan plan) {
    Set<Column> used = new LinkedHashSet<>();
    Set<Column> defined = new HashSet<>();
    forEachNode(
        plan,
        node -> {
          used.addAll(readBy(node));
          defined.addAll(definedBy(node));
        });
    used.removeAll(defined);
    return used;
  }

  /** The columns that an expression needs of the row that it is evaluated for. */
  public static Set<Column> outerColumns(Expr expr) {
    return outerColumns(new Plan.Values(List.of(List.of(expr)), List.of()));
  }

  /** The columns that this one node reads. */
  public static List<Column> readBy(Plan node) {
    List<Column> used = new ArrayList<>();
    Plans.expressions(node).forEach(expr -> Exprs.collectColumns(expr, used));
    switch (node) {
      case Plan.Join join ->
          join.keys().forEach(k -> Collections.addAll(used, k.left(), k.right()));
      case Plan.Aggregate aggregate -> {
        used.addAll(aggregate.keys());
        aggregate.calls().forEach(call -> used.addAll(call.inputs()));
      }
      case Plan.Window window -> {
        used.addAll(window.partition());
        used.addAll(Plans.map(window.order(), SortKey::column));
        window.calls().forEach(call -> used.addAll(inputsOf(call)));
      }
      case Plan.Sort sort -> used.addAll(Plans.map(sort.keys(), SortKey::column));
      default -> {}
    }
    return used;
  }

  private static List<Column> inputsOf(WindowCall call) {
    List<Column> used = new ArrayList<>();
    WindowCall.Frame frame =
        switch (call) {
          case WindowCall.Aggregated aggregated -> {
            used.addAll(aggregated.call().inputs());
            yield aggregated.frame();
          }
          case WindowCall.BuiltIn builtIn -> {
            used.addAll(builtIn.arguments());
            yield builtIn.frame();
          }
        };
    for (WindowCall.Bound bound : List.of(frame.start(), frame.end())) {
      if (bound instanceof WindowCall.Bound.Value(Column limit)) {
        used.add(limit);
      }
    }
    return used;
  }

  /** The columns that this one node gives values to. */
  public static List<Column> definedBy(Plan node) {
    return switch (node) {
      case Plan.Scan scan -> Plans.map(scan.fields(), Plan.Field::column);
      case Plan.Values _, Plan.SharedScan _, Plan.ReplicaSql _, Plan.Append _ -> node.outputs();
      case Plan.Project project -> {
        List<Column> computed = new ArrayList<>();
        for (Plan.Assignment assignment : project.assignments()) {
          if (!assignment.column().equals(assignment.value())) {
            computed.add(assignment.column());
          }
        }
        yield computed;
      }
      case Plan.Join join -> join.mark() == null ? List.of() : List.of(join.mark());
      case Plan.Aggregate aggregate -> Plans.map(aggregate.calls(), AggregateCall::output);
      case Plan.Window window -> Plans.map(window.calls(), WindowCall::output);
      case Plan.Generate generate ->
          Stream.concat(generate.results().stream(), Stream.ofNullable(generate.ordinality()))
              .toList();
      case Plan.Filter _, Plan.Sort _, Plan.Limit _, Plan.Motion _ -> List.of();
    };
  }
}
