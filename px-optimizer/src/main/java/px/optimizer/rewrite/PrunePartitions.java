package px.optimizer.rewrite;

import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import px.catalog.Attribute;
import px.catalog.Catalog;
import px.catalog.PartitionBound;
import px.catalog.Relation;
import px.optimizer.Planning;
import px.optimizer.analysis.Facts;
import px.plan.Column;
import px.plan.Exprs;
import px.plan.Plan;
import px.plan.Plans;

/**
 * A scan leaves out the partitions whose bounds contradict its filter. Only the first column of a
 * range or list key is used, and whatever cannot be compared here keeps the partition.
 */
public final class PrunePartitions {
  private final Catalog catalog;
  private final Plan.Scan scan;

  private PrunePartitions(Catalog catalog, Plan.Scan scan) {
    this.catalog = catalog;
    this.scan = scan;
  }

  public static Plan apply(Plan root, Planning planning) {
    Catalog catalog = planning.environment().catalog();
    return Plans.rewrite(
        root,
        node -> node instanceof Plan.Scan scan ? new PrunePartitions(catalog, scan).prune() : node);
  }

  private Plan prune() {
    Relation table = catalog.relation(scan.table());
    if (table.partitionKey() == null || scan.filter().equals(Exprs.TRUE)) {
      return scan;
    }
    Set<Integer> kept = new HashSet<>();
    collect(table, kept);
    return Plans.scanOf(scan, scan.leaves().stream().filter(kept::contains).toList(), scan.full());
  }

  private void collect(Relation table, Set<Integer> kept) {
    kept.add(table.oid());
    Column key = keyOf(table);
    List<Relation> partitions = Plans.map(table.children(), catalog::relation);
    List<PartitionBound> bounds =
        Plans.map(partitions, partition -> Objects.requireNonNull(partition.partitionBound()));
    for (int i = 0; i < partitions.size(); i++) {
      if (key == null || new BoundTest(key, bounds.get(i), bounds).mayMeet(scan.filter())) {
        collect(partitions.get(i), kept);
      }
    }
  }

  private @Nullable Column keyOf(Relation table) {
    Relation.PartitionKey key = table.partitionKey();
    if (key == null || !key.defaultOrder() || key.columns().getFirst() == 0) {
      return null;
    }
    Attribute attribute = table.column(key.columns().getFirst());
    boolean ownCollation = key.collations().getFirst() == attribute.collation();
    return ownCollation ? Facts.columnNamed(scan, attribute.name()).orElse(null) : null;
  }
}
