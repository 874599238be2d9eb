package px.optimizer.cost;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import px.catalog.Attribute;
import px.catalog.Catalog;
import px.catalog.Relation;
import px.catalog.Statistics;
import px.optimizer.Environment;
import px.plan.Column;
import px.plan.Plan;
import px.plan.Type;

/** The sizes and statistics of scanned tables, with guesses for those never analyzed. */
public final class Tables {
  private static final int BLOCK_BYTES = 8168;
  private static final int ROW_OVERHEAD = 28;
  private static final int UNKNOWN_BLOCKS = 10;
  static final double UNKNOWN_DISTINCT = 200;

  private final Environment environment;
  private final Map<List<Integer>, Double> rowsByLeaves = new HashMap<>();
  private final Map<Column, Boolean> indexed = new HashMap<>();

  Tables(Environment environment) {
    this.environment = environment;
  }

  /** The rows that a scan reads, before its filter. */
  public double rows(Plan.Scan scan) {
    return rowsByLeaves.computeIfAbsent(
        scan.leaves(), leaves -> Math.max(1, leaves.stream().mapToDouble(this::rows).sum()));
  }

  /** The last count, scaled to the relation's present size as PostgreSQL's planner does. */
  public double rows(int leaf) {
    Statistics statistics = environment.catalog().statistics(leaf);
    if (statistics.rows() > 0 && statistics.blocks() > 0) {
      return statistics.rows() / (double) statistics.blocks() * blocks(leaf);
    }
    int width = ROW_OVERHEAD + 8 * environment.catalog().relation(leaf).columns().size();
    return blocks(leaf) * BLOCK_BYTES / width;
  }

  public double blocks(int leaf) {
    long present = environment.blocks().applyAsLong(leaf);
    if (present >= 0) {
      return (double) present;
    }
    Statistics statistics = environment.catalog().statistics(leaf);
    return statistics.rows() < 0 ? UNKNOWN_BLOCKS : (double) statistics.blocks();
  }

  /**
   * Roughly what the cache needs for all of a scan's fields; it packs numbers to half their size.
   */
  public double cachedBytes(Plan.Scan scan) {
    double width = 0;
    for (Plan.Field field : scan.fields()) {
      Spread spread = spread(scan, field);
      width +=
          spread.distinct() < 1000
              ? 1.5
              : spread.width() * (field.column().type().kind().isBytes() ? 1 : 0.5);
    }
    return rows(scan) * width;
  }

  /** Of one of the scan's fields, before its filter. */
  public Spread spread(Plan.Scan scan, Plan.Field field) {
    double rows = rows(scan);
    Type type = field.column().type();
    Statistics.ColumnStatistics known = field.computed() ? null : statistics(scan, field.source());
    Spread.Source source = new Spread.Source(Objects.hash(scan.table(), scan.alias()), rows, known);
    double distinct;
    if (known != null && known.distinct() != 0) {
      distinct = known.distinct() > 0 ? known.distinct() : -known.distinct() * rows;
    } else {
      distinct = isKey(scan, field) ? rows : UNKNOWN_DISTINCT;
    }
    distinct = Math.clamp(distinct, 1, rows);
    return known == null
        ? new Spread(distinct, distinct, 0.005, Spread.widthOf(type), source)
        : new Spread(distinct, distinct, known.nullFraction(), known.width(), source);
  }

  /** Autovacuum never analyzes a partitioned table, so its largest leaf may have to stand in. */
  private Statistics.@Nullable ColumnStatistics statistics(Plan.Scan scan, String name) {
    Catalog catalog = environment.catalog();
    int described = scan.leaves().size() == 1 ? scan.leaves().getFirst() : scan.table();
    return catalog
        .statistics(described)
        .column(name)
        .or(() ->
            scan.leaves().stream()
                .max(Comparator.comparingDouble(this::blocks))
                .flatMap(largest -> catalog.statistics(largest).column(name)))
        .orElse(null);
  }

  /** Whether the field is the first column of a btree index on each of the scan's leaves. */
  boolean leadsIndex(Plan.Scan scan, Plan.Field field) {
    return indexed.computeIfAbsent(
        field.column(),
        _ ->
            scan.leaves().stream()
                .map(environment.catalog()::relation)
                .allMatch(leaf ->
                    leaf.column(field.source())
                        .filter(column -> leadsIndex(leaf, column))
                        .isPresent()));
  }

  private static boolean leadsIndex(Relation relation, Attribute column) {
    return relation.indexes().stream()
        .anyMatch(index ->
            index.method().equals("btree")
                && !index.partial()
                && index.columns().getFirst() == column.number());
  }

  private boolean isKey(Plan.Scan scan, Plan.Field field) {
    Relation relation = environment.catalog().relation(scan.table());
    return relation
        .column(field.source())
        .filter(column -> relation.uniqueKeys().contains(List.of(column.number())))
        .isPresent();
  }
}
