package px.executor.scan;

import java.util.function.Function;
import px.catalog.snapshot.Lease;
import px.catalog.snapshot.ReplicaUnavailable;
import px.catalog.snapshot.SnapshotReader;

/** Runs reads that push no row until they are done, and so can be repeated. */
record Leases(SnapshotReader reader) {
  /** Replay may cancel a replica's statement; a new transaction then has a newer snapshot. */
  <T> T onLocal(Function<Lease, T> read) {
    try (Lease lease = reader.local()) {
      try {
        return read.apply(lease);
      } catch (ReplicaUnavailable _) {
        lease.cancel();
      }
    }
    try (Lease lease = reader.local()) {
      return read.apply(lease);
    }
  }

  <T> T onPrimary(Function<Lease, T> read) {
    try (Lease lease = reader.primary()) {
      return read.apply(lease);
    }
  }
}
