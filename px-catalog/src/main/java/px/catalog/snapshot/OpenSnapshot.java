package px.catalog.snapshot;

import java.util.Map;
import px.catalog.wal.FileVersions;

/** A worker's transaction, and the versions that say which of the blocks it shows are right. */
record OpenSnapshot(
    ServiceTransaction transaction, boolean exact, Map<Integer, FileVersions> versions, long cut) {}
