package px.optimizer.bind;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import px.parser.tree.FromItem;
import px.plan.Column;
import px.plan.Expr;

/**
 * Something in FROM that names can refer to.
 *
 * @param name empty if it has none
 * @param schema empty unless it is a relation without an alias
 * @param open whether its columns can be named without it; a join hides those of its sides
 * @param table whether it also has system columns
 */
record Source(String name, String schema, List<Item> items, boolean open, boolean table) {
  /** A column. Getting its value is what makes a scan read it, and a role need the right to. */
  record Item(String name, Supplier<? extends Expr> value) {}

  /** One that an alias, if there is one, renames along with its first columns. */
  static Source named(
      String name, String schema, List<Item> items, boolean table, FromItem.@Nullable Alias alias) {
    if (alias == null) {
      return new Source(name, schema, items, true, table);
    }
    List<Item> renamed = new ArrayList<>(items);
    for (int i = 0; i < Math.min(items.size(), alias.columns().size()); i++) {
      renamed.set(i, new Item(alias.columns().get(i), items.get(i).value()));
    }
    return new Source(alias.name(), "", renamed, true, table);
  }

  static List<Item> items(List<String> names, List<Column> columns) {
    return IntStream.range(0, columns.size())
        .mapToObj(i -> new Item(names.get(i), () -> columns.get(i)))
        .toList();
  }

  Source closed() {
    return new Source(name, schema, items, false, table);
  }

  Optional<Item> item(String column) {
    return items.stream().filter(item -> item.name().equals(column)).findFirst();
  }
}
