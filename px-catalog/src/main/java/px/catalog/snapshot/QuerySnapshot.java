package px.catalog.snapshot;

import java.util.List;
import java.util.Set;
import px.catalog.UserNames;
import px.catalog.connect.Sql;

/**
 * What a worker needs to read exactly what one snapshot of the primary sees.
 *
 * @param id tells this query's requests from others' within the epoch
 * @param epoch names the change map that all versions here belong to
 * @param lsn a replica that has replayed this far has every commit that the snapshot sees
 * @param cut the snapshot sees every commit up to here; a block with no later one is
 *     <em>settled</em>
 * @param exported for {@code SET TRANSACTION SNAPSHOT}, on the primary only
 */
public record QuerySnapshot(
    long id,
    long epoch,
    long systemId,
    int timeline,
    String database,
    int databaseOid,
    long lsn,
    long cut,
    String exported,
    List<Table> tables,
    UserNames names) {

  /**
   * A table that has storage.
   *
   * @param sqlName quoted and qualified
   * @param blocks no row that the snapshot sees lies beyond these
   * @param newest the newest version of any of its blocks
   */
  public record Table(
      int oid, String sqlName, int file, int blocks, long fingerprint, long newest) {
    /**
     * SQL that is true, and free, while {@link #sqlName} means this table, and otherwise an error.
     */
    public String assertion() {
      return Sql.assertRelation(sqlName, oid);
    }
  }

  /** Under one key, a block and its version fix the block's rows and their values. */
  public record TableKey(long epoch, int database, int oid, int file, long fingerprint) {}

  public Table table(int oid) {
    for (Table table : tables) {
      if (table.oid() == oid) {
        return table;
      }
    }
    throw new IllegalArgumentException("relation " + Sql.oid(oid) + " is not in the snapshot");
  }

  public TableKey key(Table table) {
    return new TableKey(epoch, databaseOid, table.oid(), table.file(), table.fingerprint());
  }

  /**
   * The same snapshot for only the tables that a plan reads, so that workers lock no pruned
   * partition.
   */
  public QuerySnapshot restrictTo(Set<Integer> oids) {
    List<Table> kept = tables.stream().filter(table -> oids.contains(table.oid())).toList();
    return new QuerySnapshot(
        id, epoch, systemId, timeline, database, databaseOid, lsn, cut, exported, kept, names);
  }
}
