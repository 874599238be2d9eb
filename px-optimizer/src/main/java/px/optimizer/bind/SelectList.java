package px.optimizer.bind;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import px.parser.tree.Expression;
import px.parser.tree.Query;
import px.plan.Expr;

/** A bound select list, and the names and positions by which other clauses refer to it. */
final class SelectList {
  private final ExpressionBinder binder;
  private final List<String> names = new ArrayList<>();
  private final List<Expr> values = new ArrayList<>();

  /** By position, the literals that no clause has yet taken for text. */
  private final Map<Integer, Expr> literals = new HashMap<>();

  SelectList(ExpressionBinder binder, List<Query.Target> targets) {
    this.binder = binder;
    for (Query.Target target : targets) {
      if (target.expression() instanceof Expression.Star(List<String> qualifier)) {
        binder.scope().star(qualifier).forEach(item -> add(item.name(), item.value().get()));
      } else {
        Expr value = binder.bind(target.expression());
        String alias = target.alias();
        add(alias != null ? alias : binder.name(target.expression()), value);
      }
    }
  }

  private void add(String name, Expr value) {
    binder.binding().step();
    if (Types.isUnknown(value)) {
      literals.put(values.size(), value);
    }
    names.add(name);
    values.add(binder.binding().coercions.known(value));
  }

  List<String> names() {
    return names;
  }

  List<Expr> values() {
    return values;
  }

  Map<Integer, Expr> literals() {
    return literals;
  }

  /** An item of ORDER BY or DISTINCT ON, where a bare name means an output before an input. */
  Expr sortKey(Expression key) {
    int position =
        switch (key) {
          case Expression.Literal(Expression.LiteralKind kind, String text)
              when kind == Expression.LiteralKind.INTEGER ->
              Integer.parseInt(text) - 1;
          case Expression.ColumnName(List<String> name) when name.size() == 1 ->
              names.indexOf(name.getFirst());
          default -> -1;
        };
    if (position < 0) {
      return binder.value(key);
    }
    literals.remove(position);
    return values.get(position);
  }

  /** An item of GROUP BY, where a bare name means an input before an output. */
  Expr groupKey(Expression key) {
    return key instanceof Expression.ColumnName(List<String> name)
            && name.size() == 1
            && binder.scope().hasOwnColumn(name.getFirst())
        ? binder.value(key)
        : sortKey(key);
  }
}
