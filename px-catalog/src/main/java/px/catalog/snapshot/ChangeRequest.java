package px.catalog.snapshot;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A worker asks what has changed since it last heard.
 *
 * @param query the {@link QuerySnapshot#id} that it asks for
 * @param opened it has just opened a snapshot of its own, so the answer must cover every commit
 *     made until now, and the tables' fingerprints must still hold
 * @param primarySnapshot that snapshot, if it is on the primary and needs a cut
 * @param witness if not 0, when the last transaction that its replica replayed ended; a replica
 *     whose timeline is in doubt follows the primary if the primary's WAL has that time
 */
public record ChangeRequest(
    long epoch,
    long query,
    String database,
    int databaseOid,
    boolean opened,
    @Nullable String primarySnapshot,
    long witness,
    List<Wanted> tables) {

  /** A table whose changes the worker knows through {@code since}. */
  public record Wanted(int oid, int file, long fingerprint, long since) {}
}
