package px.plan;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Builds, walks and rewrites expressions. A subquery's plan is not among its children. */
public final class Exprs {
  public static final Expr.Const TRUE = new Expr.Const(Type.BOOL, "t");
  public static final Expr.Const FALSE = new Expr.Const(Type.BOOL, "f");

  private Exprs() {}

  public static Expr.Const bigint(long value) {
    return new Expr.Const(Type.INT8, Long.toString(value));
  }

  public static Expr.Const nullOf(Type type) {
    return new Expr.Const(type, null);
  }

  public static Expr and(List<? extends Expr> terms) {
    List<Expr> flat = new ArrayList<>();
    terms.forEach(term -> collectConjuncts(term, flat));
    return switch (flat.size()) {
      case 0 -> TRUE;
      case 1 -> flat.getFirst();
      default -> new Expr.And(List.copyOf(new LinkedHashSet<>(flat)));
    };
  }

  public static Expr and(Expr first, Expr second) {
    return and(List.of(first, second));
  }

  public static Expr or(List<? extends Expr> terms) {
    Set<Expr> flat = new LinkedHashSet<>();
    terms.forEach(term -> flat.addAll(disjuncts(term)));
    return switch (flat.size()) {
      case 0 -> FALSE;
      case 1 -> flat.iterator().next();
      default -> new Expr.Or(List.copyOf(flat));
    };
  }

  /** {@code CASE WHEN condition THEN result ELSE otherwise END}. */
  public static Expr when(Expr condition, Expr result, Expr otherwise) {
    return new Expr.Case(List.of(new Expr.When(condition, result)), otherwise, result.type());
  }

  /** The terms that must all hold; none for the constant true. */
  public static List<Expr> conjuncts(Expr condition) {
    List<Expr> terms = new ArrayList<>();
    collectConjuncts(condition, terms);
    return Collections.unmodifiableList(terms);
  }

  private static void collectConjuncts(Expr condition, List<Expr> found) {
    if (condition instanceof Expr.And(List<Expr> terms)) {
      terms.forEach(term -> collectConjuncts(term, found));
    } else if (!condition.equals(TRUE)) {
      found.add(condition);
    }
  }

  /** The terms of which one must hold; none for the constant false. */
  public static List<Expr> disjuncts(Expr condition) {
    if (condition instanceof Expr.Or(List<Expr> terms)) {
      return terms.stream().flatMap(term -> disjuncts(term).stream()).toList();
    }
    return condition.equals(FALSE) ? List.of() : List.of(condition);
  }

  public static List<Expr> children(Expr expr) {
    return switch (expr) {
      case Column _, Expr.Const _, Expr.Raise _ -> List.of();
      case Expr.Call call -> call.arguments();
      case Expr.Compare(_, Expr left, Expr right) -> List.of(left, right);
      case Expr.InList in -> List.of(in.value());
      case Expr.And(List<Expr> terms) -> terms;
      case Expr.Or(List<Expr> terms) -> terms;
      case Expr.Not(Expr operand) -> List.of(operand);
      case Expr.IsNull(Expr operand) -> List.of(operand);
      case Expr.Case(List<Expr.When> whens, Expr otherwise, _) ->
          Stream.concat(
                  whens.stream().flatMap(when -> Stream.of(when.condition(), when.result())),
                  Stream.of(otherwise))
              .toList();
      case Expr.Coalesce coalesce -> coalesce.operands();
      case Expr.Extreme extreme -> extreme.operands();
      case Expr.Relabel relabel -> List.of(relabel.operand());
      case Expr.Convert convert -> List.of(convert.operand());
      case Expr.Variance v -> List.of(v.count(), v.sum(), v.sumOfSquares());
      case Expr.Sql sql -> sql.arguments();
      case Expr.Subquery subquery -> List.of(subquery.operand());
    };
  }

  public static Expr mapChildren(Expr expr, UnaryOperator<Expr> f) {
    return switch (expr) {
      case Column _, Expr.Const _, Expr.Raise _ -> expr;
      case Expr.Call c ->
          new Expr.Call(c.routine(), map(c.arguments(), f), c.type(), c.collation());
      case Expr.Compare c -> new Expr.Compare(c.operator(), f.apply(c.left()), f.apply(c.right()));
      case Expr.InList in -> new Expr.InList(f.apply(in.value()), in.constants());
      case Expr.And(List<Expr> terms) -> new Expr.And(map(terms, f));
      case Expr.Or(List<Expr> terms) -> new Expr.Or(map(terms, f));
      case Expr.Not(Expr operand) -> new Expr.Not(f.apply(operand));
      case Expr.IsNull(Expr operand) -> new Expr.IsNull(f.apply(operand));
      case Expr.Case c ->
          new Expr.Case(
              c.whens().stream()
                  .map(when -> new Expr.When(f.apply(when.condition()), f.apply(when.result())))
                  .toList(),
              f.apply(c.otherwise()),
              c.type());
      case Expr.Coalesce c -> new Expr.Coalesce(map(c.operands(), f), c.type());
      case Expr.Extreme e -> new Expr.Extreme(e.greatest(), map(e.operands(), f), e.type());
      case Expr.Relabel r -> new Expr.Relabel(f.apply(r.operand()), r.type());
      case Expr.Convert c -> new Expr.Convert(f.apply(c.operand()), c.type());
      case Expr.Variance v ->
          new Expr.Variance(
              f.apply(v.count()),
              f.apply(v.sum()),
              f.apply(v.sumOfSquares()),
              v.sample(),
              v.root());
      case Expr.Sql s -> new Expr.Sql(s.fragments(), map(s.arguments(), f), s.type());
      case Expr.Subquery s -> new Expr.Subquery(s.form(), s.plan(), f.apply(s.operand()), s.type());
    };
  }

  /** Applies {@code f} to every node, children first. */
  public static Expr rewrite(Expr expr, UnaryOperator<Expr> f) {
    return f.apply(mapChildren(expr, child -> rewrite(child, f)));
  }

  public static Expr substitute(Expr expr, Map<Column, ? extends Expr> replacements) {
    return rewrite(
        expr,
        node -> {
          Expr replacement = node instanceof Column column ? replacements.get(column) : null;
          return replacement == null ? node : replacement;
        });
  }

  public static boolean any(Expr expr, Predicate<Expr> test) {
    if (test.test(expr)) {
      return true;
    }
    for (Expr child : children(expr)) {
      if (any(child, test)) {
        return true;
      }
    }
    return false;
  }

  /** Whether it names any of these columns. */
  public static boolean usesAny(Expr expr, Collection<Column> columns) {
    return any(expr, node -> node instanceof Column column && columns.contains(column));
  }

  /** Whether it names no column but these. */
  public static boolean usesOnly(Expr expr, Collection<Column> columns) {
    return !any(expr, node -> node instanceof Column column && !columns.contains(column));
  }

  /** The columns that it names, in order of appearance. */
  public static Set<Column> columns(Expr expr) {
    Set<Column> found = new LinkedHashSet<>();
    collectColumns(expr, found);
    return found;
  }

  /** Adds the columns that it names. */
  public static void collectColumns(Expr expr, Collection<Column> found) {
    if (expr instanceof Column column) {
      found.add(column);
    }
    for (Expr child : children(expr)) {
      collectColumns(child, found);
    }
  }

  private static List<Expr> map(List<Expr> exprs, UnaryOperator<Expr> f) {
    Expr[] mapped = new Expr[exprs.size()];
    for (int i = 0; i < mapped.length; i++) {
      mapped[i] = f.apply(exprs.get(i));
    }
    return List.of(mapped);
  }
}
