package px.optimizer.bind;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import px.catalog.Unsupported;
import px.parser.tree.FromItem;
import px.parser.tree.Query;
import px.plan.Column;
import px.plan.Plan;
import px.plan.SortKey;

/**
 * A query of a WITH clause. It is bound when first read and shared by its readers, unless it uses
 * the columns of a query around it: then each reader gets its own.
 */
final class CommonTable {
  private final Binding binding;
  private final Query.CommonTable definition;
  private final Scope scope;
  private @Nullable Result shared;
  private int sharedId;
  private boolean beingBound;

  CommonTable(Binding binding, Query.CommonTable definition, Scope scope) {
    this.binding = binding;
    this.definition = definition;
    this.scope = scope;
  }

  From read(FromItem.@Nullable Alias alias) {
    if (shared == null) {
      int references = scope.allReferences();
      Result result = bind();
      if (scope.allReferences() != references
          || definition.materialization() == Query.Materialization.NEVER) {
        return From.of(
            source(result.names(), result.columns(), alias),
            result.plan(),
            new From.Order(result.order(), true));
      }
      sharedId = binding.share(definition.name(), result.plan());
      shared = result;
    }
    Map<Column, Column> copies = new LinkedHashMap<>();
    shared.plan().outputs().forEach(column -> copies.put(column, binding.columns.copyOf(column)));
    UnaryOperator<Column> copy = column -> Objects.requireNonNull(copies.get(column));
    List<SortKey> order =
        shared.order().stream().map(key -> key.on(copy.apply(key.column()))).toList();
    return From.of(
        source(shared.names(), shared.columns().stream().map(copy).toList(), alias),
        new Plan.SharedScan(sharedId, List.copyOf(copies.values())),
        new From.Order(order, false));
  }

  private Result bind() {
    if (beingBound) {
      throw new Unsupported("WITH query \"%s\" is recursive".formatted(definition.name()));
    }
    beingBound = true;
    Result result = QueryBinder.bind(binding, definition.query(), scope);
    beingBound = false;
    if (definition.materialization() != Query.Materialization.ALWAYS) {
      return result;
    }
    // Like OFFSET 0, this keeps the readers' conditions out.
    Plan fenced = new Plan.Limit(result.plan(), 0, Plan.Limit.ALL);
    return new Result(fenced, result.columns(), result.names(), result.order(), Map.of());
  }

  private Source source(List<String> names, List<Column> columns, FromItem.@Nullable Alias alias) {
    FromItem.Alias own = new FromItem.Alias(definition.name(), definition.columns());
    List<Source.Item> items =
        Source.named("", "", Source.items(names, columns), false, own).items();
    return Source.named(definition.name(), "", items, false, alias);
  }
}
