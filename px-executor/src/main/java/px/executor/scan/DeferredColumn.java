package px.executor.scan;

import java.util.Arrays;
import java.util.Optional;
import px.executor.cache.FieldKey;
import px.executor.cache.StoredColumn;
import px.executor.vector.Vector;

/**
 * A computed field that fails for some rows. PostgreSQL evaluates it for just the rows that ask,
 * which it finds again by their {@code ctid}s.
 */
final class DeferredColumn implements StoredColumn {
  private final FieldKey field;
  private final long[] ctids;
  private final BlockReader reader;
  private final Leases leases;

  DeferredColumn(FieldKey field, long[] ctids, BlockReader reader, Leases leases) {
    this.field = field;
    this.ctids = ctids;
    this.reader = reader;
    this.leases = leases;
  }

  @Override
  public void gather(int[] rows, int count, Vector out) {
    if (count == 0) {
      out.reset();
      return;
    }
    long[] wanted =
        Arrays.stream(rows, 0, count).mapToLong(row -> ctids[row]).sorted().distinct().toArray();
    int[] blocks =
        Arrays.stream(wanted).mapToInt(ctid -> (int) (ctid >>> Short.SIZE)).distinct().toArray();
    Optional<Vector> local =
        leases.onLocal(lease ->
            reader.select(lease, blocks, false).length == 0
                ? Optional.of(reader.readRows(lease, blocks, wanted, field))
                : Optional.empty());
    Vector values =
        local.orElseGet(
            () -> leases.onPrimary(lease -> reader.readRows(lease, blocks, wanted, field)));
    int[] positions =
        Arrays.stream(rows, 0, count).map(row -> Arrays.binarySearch(wanted, ctids[row])).toArray();
    out.gather(values, positions, count);
  }
}
