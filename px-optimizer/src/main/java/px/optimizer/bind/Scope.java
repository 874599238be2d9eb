package px.optimizer.bind;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import px.catalog.Unsupported;
import px.plan.Expr;

/** The names that one level of a query can use, before those of the levels around it. */
final class Scope {
  private static final Set<String> SYSTEM_COLUMNS =
      Set.of("ctid", "xmin", "xmax", "cmin", "cmax", "tableoid");

  private final Origin origin;
  private final @Nullable Scope outer;
  private final List<Source> sources;
  private final Map<String, CommonTable> commonTables = new HashMap<>();
  private int references;

  private Scope(Origin origin, @Nullable Scope outer, List<Source> sources) {
    this.origin = origin;
    this.outer = outer;
    this.sources = sources;
  }

  static Scope root(Origin origin) {
    return new Scope(origin, null, List.of());
  }

  Scope inner(List<Source> innerSources) {
    return new Scope(origin, this, innerSources);
  }

  Origin origin() {
    return origin;
  }

  void define(String name, CommonTable table) {
    commonTables.put(name, table);
  }

  Optional<CommonTable> commonTable(String name) {
    CommonTable table = commonTables.get(name);
    return table != null || outer == null ? Optional.ofNullable(table) : outer.commonTable(name);
  }

  /** How often a name has meant a column of this level. A change shows what something used. */
  int ownReferences() {
    return references;
  }

  /** The same for this level and all around it. */
  int allReferences() {
    return references + (outer == null ? 0 : outer.allReferences());
  }

  boolean hasOwnColumn(String name) {
    return ownColumn(name).isPresent();
  }

  Expr column(List<String> name) {
    String column = name.getLast();
    if (name.size() > 1) {
      return source(name.subList(0, name.size() - 1))
          .item(column)
          .orElseThrow(() -> notAColumn(column))
          .value()
          .get();
    }
    for (Scope level = this; level != null; level = level.outer) {
      Optional<Source.Item> item = level.ownColumn(column);
      if (item.isPresent()) {
        level.references++;
        return item.get().value().get();
      }
    }
    throw notAColumn(column);
  }

  /** The columns of {@code *} or {@code t.*}. */
  List<Source.Item> star(List<String> qualifier) {
    if (!qualifier.isEmpty()) {
      return source(qualifier).items();
    }
    return sources.stream().filter(Source::open).flatMap(each -> each.items().stream()).toList();
  }

  private Optional<Source.Item> ownColumn(String name) {
    for (Source source : sources) {
      Optional<Source.Item> item = source.open() ? source.item(name) : Optional.empty();
      if (item.isPresent()) {
        return item;
      }
      if (source.table() && SYSTEM_COLUMNS.contains(name)) {
        throw notAColumn(name);
      }
    }
    return Optional.empty();
  }

  private Source source(List<String> name) {
    for (Source source : sources) {
      if (source.name().equals(name.getLast())
          && (name.size() == 1 || source.schema().equals(name.get(name.size() - 2)))) {
        references++;
        return source;
      }
    }
    if (outer == null) {
      throw notAColumn(String.join(".", name));
    }
    return outer.source(name);
  }

  private static Unsupported notAColumn(String name) {
    return new Unsupported(
        "\"%s\" is not an ordinary column; px reads neither whole rows nor system columns"
            .formatted(name));
  }
}
