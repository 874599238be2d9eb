package px.optimizer.bind;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import px.catalog.PgType;
import px.catalog.Unsupported;
import px.parser.tree.SortItem;
import px.plan.Column;
import px.plan.Expr;
import px.plan.SortKey;

/** A sort key that is still an expression. */
record Order(Expr value, boolean descending, boolean nullsFirst) {
  static Order of(ExpressionBinder binder, SortItem item, Expr value) {
    boolean descending = item.descending();
    if (!item.using().isEmpty()) {
      int operator = binder.resolve(item.using(), value, value).operator().oid();
      PgType type = binder.binding().catalog.type(value.type().oid());
      descending = operator == type.greaterOperator();
      if (!descending && operator != type.lessOperator()) {
        throw new Unsupported("px sorts only by a type's ordinary < and >");
      }
    }
    return new Order(value, descending, Objects.requireNonNullElse(item.nullsFirst(), descending));
  }

  static Order of(SortKey key) {
    return new Order(key.column(), key.descending(), key.nullsFirst());
  }

  SortKey on(Column column) {
    return new SortKey(column, descending, nullsFirst);
  }

  /** The keys as columns. One that repeats an earlier key decides nothing, and is left out. */
  static List<SortKey> keys(List<Order> orders, Function<Expr, Column> toColumn) {
    Map<Column, SortKey> keys = new LinkedHashMap<>();
    for (Order order : orders) {
      Column column = toColumn.apply(order.value());
      keys.putIfAbsent(column, order.on(column));
    }
    return List.copyOf(keys.values());
  }
}
