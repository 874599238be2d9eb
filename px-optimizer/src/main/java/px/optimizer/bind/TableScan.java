package px.optimizer.bind;

import java.util.Collection;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import px.catalog.Attribute;
import px.catalog.Relation;
import px.parser.tree.FromItem;
import px.plan.Column;
import px.plan.Expr;
import px.plan.Exprs;
import px.plan.Plan;

/** One mention of a table. Its scan reads the columns that the query turns out to use. */
final class TableScan {
  private final Binding binding;
  private final Relation table;
  private final String alias;
  private final List<Integer> leaves;
  private final SortedMap<Integer, Column> used = new TreeMap<>();

  private TableScan(Binding binding, Relation table, String alias, List<Integer> leaves) {
    this.binding = binding;
    this.table = table;
    this.alias = alias;
    this.leaves = leaves;
  }

  static From read(Binding binding, Relation table, FromItem.Table item, int role) {
    List<Relation> family = item.only() ? List.of(table) : binding.catalog.family(table.oid());
    family.forEach(Relation::requireReadable);
    List<Integer> leaves = family.stream().filter(Relation::hasStorage).map(Relation::oid).toList();
    FromItem.Alias alias = item.alias();
    TableScan scan =
        new TableScan(binding, table, alias == null ? table.name() : alias.name(), leaves);
    binding.accesses.add(
        () -> new BoundQuery.Access(table.oid(), role, List.copyOf(scan.used.keySet()), leaves));
    List<Source.Item> items =
        table.columns().stream()
            .map(column -> new Source.Item(column.name(), () -> scan.use(column)))
            .toList();
    Source source = Source.named(table.name(), table.schema(), items, true, alias);
    return new From(List.of(source), List.of(scan), scan::plan, From.Order.NONE);
  }

  /** Whether the column is this table's, and the keys include the table's primary key. */
  boolean isDetermined(Column column, Collection<Expr> keys) {
    List<Integer> primaryKey = table.primaryKey();
    return used.containsValue(column)
        && !primaryKey.isEmpty()
        && primaryKey.stream()
            .allMatch(number -> used.containsKey(number) && keys.contains(used.get(number)));
  }

  private Column use(Attribute column) {
    return used.computeIfAbsent(
        column.number(), _ -> binding.columns.create(column.name(), binding.types.of(column)));
  }

  private Plan plan() {
    List<Column> outputs = List.copyOf(used.values());
    if (leaves.isEmpty()) {
      return new Plan.Values(List.of(), outputs);
    }
    List<Plan.Field> fields =
        outputs.stream().map(column -> new Plan.Field(column, column.name(), false)).toList();
    return new Plan.Scan(
        table.oid(), table.name(), alias, leaves, fields, Exprs.TRUE, outputs, false);
  }
}
