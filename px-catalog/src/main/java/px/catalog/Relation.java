package px.catalog;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import px.catalog.connect.Sql;

/**
 * A table, view or other row of pg_class.
 *
 * @param heap its rows are stored by the heap access method, whose WAL px can read
 * @param populated false for a materialized view WITH NO DATA
 * @param view set for a plain view
 * @param partitionKey set for a partitioned table
 * @param partitionBound set for a partition
 * @param parents the tables it directly inherits from or is a partition of
 * @param children its direct partitions or inheritance children
 * @param detaching one of its partitions is being detached concurrently
 * @param pxWorkers its own {@code px_workers} option; see {@link Catalog#pxWorkers}
 * @param untrustedFunction a function that no superuser owns, and that planning a scan could run
 * @param fingerprint changes whenever the same heap bytes could read as other values
 */
public record Relation(
    int oid,
    String schema,
    String name,
    Kind kind,
    Persistence persistence,
    int owner,
    boolean heap,
    boolean populated,
    boolean rowSecurity,
    List<Attribute> columns,
    List<Index> indexes,
    @Nullable View view,
    @Nullable PartitionKey partitionKey,
    @Nullable PartitionBound partitionBound,
    List<Integer> parents,
    List<Integer> children,
    boolean detaching,
    int pxWorkers,
    @Nullable String untrustedFunction,
    long fingerprint) {

  /** {@code relkind}. */
  public enum Kind {
    TABLE,
    PARTITIONED_TABLE,
    VIEW,
    MATERIALIZED_VIEW,
    FOREIGN_TABLE,
    COMPOSITE_TYPE,
    OTHER
  }

  /** {@code relpersistence}. */
  public enum Persistence {
    PERMANENT,
    UNLOGGED,
    TEMPORARY
  }

  /**
   * A view; in its definition every name outside pg_catalog is qualified, and no semicolon follows.
   */
  public record View(String definition, boolean securityBarrier, boolean securityInvoker) {}

  /**
   * How a table is partitioned.
   *
   * @param columns attribute numbers; 0 stands for an expression
   * @param defaultOrder every column uses its type's default operator class
   */
  public record PartitionKey(
      List<Integer> columns, List<Integer> collations, boolean defaultOrder) {}

  /** A permanent heap table that stands alone. */
  public static Relation plainTable(
      int oid, String schema, String name, List<Attribute> columns, List<Index> indexes) {
    return new Relation(
        oid,
        schema,
        name,
        Kind.TABLE,
        Persistence.PERMANENT,
        0,
        true,
        true,
        false,
        columns,
        indexes,
        null,
        null,
        null,
        List.of(),
        List.of(),
        false,
        0,
        null,
        0);
  }

  public String sqlName() {
    return Sql.qualified(schema, name);
  }

  /** Whether it has blocks of its own. */
  public boolean hasStorage() {
    return kind == Kind.TABLE || kind == Kind.MATERIALIZED_VIEW;
  }

  public Optional<Attribute> column(String columnName) {
    return columns.stream().filter(column -> column.name().equals(columnName)).findFirst();
  }

  public Attribute column(int number) {
    return columns.stream().filter(column -> column.number() == number).findFirst().orElseThrow();
  }

  /** The attribute numbers of the primary key; empty without one, or if it is deferrable. */
  public List<Integer> primaryKey() {
    return indexes.stream()
        .filter(index -> index.primary() && index.unique())
        .map(Index::columns)
        .findFirst()
        .orElse(List.of());
  }

  /**
   * The sets of columns that are unique among its own rows; inheritance children may repeat them.
   */
  public List<List<Integer>> uniqueKeys() {
    return indexes.stream()
        .filter(index -> index.unique() && !index.partial() && !index.columns().contains(0))
        .map(Index::columns)
        .toList();
  }

  /** Throws {@link Unsupported} if PX must not read this table or view. */
  public void requireReadable() {
    String obstacle = obstacle();
    if (obstacle != null) {
      throw new Unsupported("\"%s\" %s".formatted(name, obstacle));
    }
  }

  private @Nullable String obstacle() {
    if (Catalog.isBuiltIn(oid)) {
      return "is a system catalog";
    } else if (persistence != Persistence.PERMANENT) {
      return "is "
          + (persistence == Persistence.UNLOGGED ? "unlogged" : "temporary")
          + ", so replicas do not have it";
    } else if (kind == Kind.FOREIGN_TABLE) {
      return "is a foreign table";
    } else if (kind == Kind.OTHER || kind == Kind.COMPOSITE_TYPE) {
      return "is not a table";
    } else if (hasStorage() && !heap) {
      return "does not use the heap access method";
    } else if (!populated) {
      return "has not been populated";
    } else if (rowSecurity) {
      return "has row security enabled";
    } else if (detaching) {
      return "has a partition that is being detached";
    } else if (untrustedFunction != null) {
      return "depends on function %s, which no superuser owns".formatted(untrustedFunction);
    }
    return null;
  }
}
