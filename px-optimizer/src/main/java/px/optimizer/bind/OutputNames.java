package px.optimizer.bind;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import px.parser.tree.Expression;
import px.plan.Column;
import px.plan.Expr;

/** Names the columns that have no alias. */
final class OutputNames {
  private OutputNames() {}

  /**
   * The name that PostgreSQL gives an item of a select list.
   *
   * @param subqueries the name of each scalar subquery's column
   */
  static String of(Expression expression, Map<Expression, String> subqueries) {
    return own(expression, subqueries).orElseGet(() -> lastResort(expression));
  }

  private static Optional<String> own(Expression expression, Map<Expression, String> subqueries) {
    return switch (expression) {
      case Expression.ColumnName(List<String> name) -> Optional.of(name.getLast());
      case Expression.Call call -> Optional.of(call.name().getLast());
      case Expression.Field field -> Optional.ofNullable(field.field());
      case Expression.Subscript subscript -> own(subscript.value(), subqueries);
      case Expression.Cast cast -> own(cast.value(), subqueries);
      case Expression.Collate collate -> own(collate.value(), subqueries);
      case Expression.Case choice ->
          Optional.ofNullable(choice.otherwise()).flatMap(last -> own(last, subqueries));
      case Expression.Special special ->
          Optional.of(special.kind().name().toLowerCase(Locale.ROOT));
      case Expression.SessionValue value -> Optional.of(value.keyword());
      case Expression.ScalarQuery _ -> Optional.ofNullable(subqueries.get(expression));
      case Expression.Exists _ -> Optional.of("exists");
      case Expression.ArrayOf _, Expression.ArrayQuery _ -> Optional.of("array");
      default -> Optional.empty();
    };
  }

  private static String lastResort(Expression expression) {
    return switch (expression) {
      case Expression.Cast cast -> cast.type().name().getLast();
      case Expression.Collate collate -> lastResort(collate.value());
      case Expression.Subscript subscript -> lastResort(subscript.value());
      case Expression.Case _ -> "case";
      default -> "?column?";
    };
  }

  /** A short name by which EXPLAIN can print a column that the binder adds. */
  static String describe(Expr value) {
    return switch (value) {
      case Column column -> column.name();
      case Expr.Relabel relabel -> describe(relabel.operand());
      case Expr.Call call when call.routine().cast() -> describe(call.arguments().getFirst());
      case Expr.Call call when call.routine().operator() == null -> call.routine().name();
      default -> "expr";
    };
  }
}
