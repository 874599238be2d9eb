package px.optimizer.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import px.catalog.Unsupported;
import px.catalog.connect.Sql;
import px.plan.ClockWords;
import px.plan.Collation;
import px.plan.Column;
import px.plan.Comparison;
import px.plan.Expr;
import px.plan.Routine;
import px.plan.Type;

/**
 * Writes an expression as SQL. Each piece is parenthesized and states its collation, so its meaning
 * depends on neither precedence nor the search path nor how PostgreSQL would derive a collation.
 */
public final class ExprSql {
  private final Predicate<Expr> isArgument;
  private final List<String> fragments = new ArrayList<>();
  private final List<Expr> arguments = new ArrayList<>();
  private final StringBuilder out = new StringBuilder();

  private ExprSql(Predicate<Expr> isArgument) {
    this.isArgument = isArgument;
  }

  /**
   * The expression's text, given that of each of its columns.
   *
   * @throws Unsupported if it holds a node that has no SQL: a subquery, Variance or Raise
   */
  public static String text(Expr expr, Map<Column, String> columns) {
    return text(
        expr,
        column -> Objects.requireNonNull(columns.get(column), column::toString),
        _ -> {
          throw noSql();
        });
  }

  /** The same for an expression that may hold subqueries. */
  static String text(
      Expr expr, Function<Column, String> columns, Function<Expr.Subquery, String> subqueries) {
    return filled(lower(expr, _ -> false), columns, subqueries);
  }

  /** A call with no collation stated around it, as FROM needs it. */
  static String bareCall(
      Expr.Call call,
      Function<Column, String> columns,
      Function<Expr.Subquery, String> subqueries) {
    return filled(lower(call, null, _ -> false), columns, subqueries);
  }

  private static String filled(
      Expr.Sql sql, Function<Column, String> columns, Function<Expr.Subquery, String> subqueries) {
    return sql.filled(argument ->
        switch (argument) {
          case Column column -> columns.apply(column);
          case Expr.Subquery subquery -> subqueries.apply(subquery);
          default -> throw noSql();
        });
  }

  private static Unsupported noSql() {
    return new Unsupported("an expression cannot be written as SQL for a replica");
  }

  /**
   * The expression as one piece of SQL. Its arguments are the largest parts below the root that
   * stay in the engine, and any part that has no SQL: a column, a subquery, Variance or Raise.
   */
  public static Expr.Sql lower(Expr expr, Predicate<Expr> staysInEngine) {
    return lower(expr, expr.type().collation(), staysInEngine);
  }

  private static Expr.Sql lower(
      Expr expr, @Nullable Collation collation, Predicate<Expr> staysInEngine) {
    ExprSql writer = new ExprSql(staysInEngine);
    writer.collated(collation, () -> writer.node(expr));
    writer.fragments.add(writer.out.toString());
    return new Expr.Sql(List.copyOf(writer.fragments), List.copyOf(writer.arguments), expr.type());
  }

  private void write(Expr expr) {
    write(expr, expr.type().collation());
  }

  /** Writes a part under its parent's collation, as two that are stated must not differ. */
  private void write(Expr expr, @Nullable Collation collation) {
    boolean collatable = expr.type().collation() != null || expr.type().kind().isText();
    collated(
        collatable ? Objects.requireNonNullElse(collation, Collation.C) : null,
        () -> {
          if (isArgument.test(expr)) {
            argument(expr);
          } else {
            node(expr);
          }
        });
  }

  private void collated(@Nullable Collation collation, Runnable value) {
    if (collation == null) {
      value.run();
      return;
    }
    out.append('(');
    value.run();
    out.append(" COLLATE ").append(collation.sqlName()).append(')');
  }

  private void node(Expr expr) {
    Collation collation = expr.type().collation();
    switch (expr) {
      case Column _, Expr.Subquery _, Expr.Variance _, Expr.Raise _ -> argument(expr);
      case Expr.Const constant -> constant(constant);
      case Expr.Call call -> call(call);
      case Expr.Compare(Comparison operator, Expr left, Expr right) ->
          list("(", List.of(left, right), comparison(operator), ")", left.type().collation());
      case Expr.InList in -> inList(in);
      case Expr.And(List<Expr> terms) -> list("(", terms, " AND ", ")", null);
      case Expr.Or(List<Expr> terms) -> list("(", terms, " OR ", ")", null);
      case Expr.Not(Expr operand) -> list("(NOT ", List.of(operand), "", ")", null);
      case Expr.IsNull(Expr operand) -> isNull(operand);
      case Expr.Case choice -> choice(choice);
      case Expr.Coalesce(List<Expr> operands, _) ->
          list("COALESCE(", operands, ", ", ")", collation);
      case Expr.Extreme(boolean greatest, List<Expr> operands, _) ->
          list(greatest ? "GREATEST(" : "LEAST(", operands, ", ", ")", collation);
      case Expr.Relabel(Expr operand, Type type) -> cast(operand, type);
      case Expr.Convert convert ->
          ClockWords.refusedIn(convert)
              .ifPresentOrElse(this::fragments, () -> cast(convert.operand(), convert.type()));
      case Expr.Sql sql -> fragments(sql);
    }
  }

  private void argument(Expr expr) {
    fragments.add(out.toString());
    out.setLength(0);
    arguments.add(expr);
  }

  private void constant(Expr.Const constant) {
    String text = constant.text();
    out.append('(').append(text == null ? "NULL" : Sql.literal(text));
    out.append("::").append(constant.type().sqlName()).append(')');
  }

  private void call(Expr.Call call) {
    Routine routine = call.routine();
    List<Expr> operands = call.arguments();
    if (routine.operator() != null) {
      String operator = operator(routine.operator());
      list(operands.size() == 1 ? "(" + operator : "(", operands, operator, ")", call.collation());
      return;
    }
    out.append(function(routine)).append('(');
    for (int i = 0; i < operands.size(); i++) {
      out.append(i == 0 ? "" : ", ");
      out.append(routine.variadicArray() && i == operands.size() - 1 ? "VARIADIC " : "");
      write(operands.get(i), call.collation());
    }
    out.append(')');
  }

  private void inList(Expr.InList in) {
    if (in.constants().isEmpty()) {
      out.append("false");
      return;
    }
    out.append('(');
    write(in.value());
    out.append(operator("=")).append("ANY (ARRAY[");
    for (int i = 0; i < in.constants().size(); i++) {
      out.append(i == 0 ? "" : ", ");
      constant(in.constants().get(i));
    }
    out.append("]))");
  }

  /** Unlike IS NULL, this does not look inside a composite value. */
  private void isNull(Expr operand) {
    out.append('(');
    write(operand);
    out.append(" IS NOT DISTINCT FROM NULL)");
  }

  private void choice(Expr.Case choice) {
    out.append("CASE");
    for (Expr.When when : choice.whens()) {
      out.append(" WHEN ");
      write(when.condition());
      out.append(" THEN ");
      write(when.result(), choice.type().collation());
    }
    out.append(" ELSE ");
    write(choice.otherwise(), choice.type().collation());
    out.append(" END");
  }

  private void cast(Expr operand, Type type) {
    out.append('(');
    write(operand);
    out.append("::").append(type.sqlName()).append(')');
  }

  private void fragments(Expr.Sql sql) {
    out.append('(').append(sql.fragments().getFirst());
    for (int i = 0; i < sql.arguments().size(); i++) {
      out.append('(');
      write(sql.arguments().get(i));
      out.append(')').append(sql.fragments().get(i + 1));
    }
    out.append(')');
  }

  private void list(
      String open, List<Expr> items, String separator, String close, @Nullable Collation under) {
    out.append(open);
    for (int i = 0; i < items.size(); i++) {
      out.append(i == 0 ? "" : separator);
      write(items.get(i), under);
    }
    out.append(close);
  }

  private static String comparison(Comparison comparison) {
    boolean keywords = comparison == Comparison.DISTINCT || comparison == Comparison.NOT_DISTINCT;
    return keywords ? " " + comparison.symbol() + " " : operator(comparison.symbol());
  }

  static String operator(String symbol) {
    return " OPERATOR(pg_catalog." + symbol + ") ";
  }

  static String function(Routine routine) {
    return "pg_catalog." + Sql.identifier(routine.name());
  }
}
