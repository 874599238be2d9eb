package px.executor.scan;

import java.time.Duration;
import px.catalog.snapshot.QuerySnapshot;
import px.catalog.snapshot.SnapshotReader;
import px.catalog.snapshot.SnapshotReaders;
import px.executor.cache.CacheSummary;
import px.executor.cache.ColumnCache;
import px.executor.replica.Replicas;
import px.executor.run.Memory;
import px.plan.SessionSettings;

/** A process's way to PostgreSQL's rows: its column cache, and what keeps that full and tidy. */
public final class Storage implements AutoCloseable {
  private final ColumnCache cache;
  private final QueryStorage.Upkeep upkeep;
  private final Sweeper sweeper;
  private final Replicas replicas;

  /** With no bytes, nothing is cached. */
  public Storage(SnapshotReaders readers, long cacheBytes) {
    this(readers, cacheBytes, Duration.ofSeconds(10));
  }

  /** One that looks for dropped and rewritten tables so often, while queries come. */
  public Storage(SnapshotReaders readers, long cacheBytes, Duration sweepInterval) {
    cache = new ColumnCache(cacheBytes);
    var background = new Background(readers);
    upkeep =
        new QueryStorage.Upkeep(
            background, new Filler(background, cache), new Refresher(background));
    sweeper = new Sweeper(cache, readers, sweepInterval);
    replicas = new Replicas(readers::connect);
  }

  /** For one query. Opens no connection. */
  public QueryStorage open(
      SnapshotReader reader, boolean useCache, SessionSettings settings, Memory memory) {
    sweeper.notice(reader.snapshot());
    cache.noteQuery();
    return new QueryStorage(
        cache,
        upkeep,
        reader,
        useCache && cache.capacityBytes() > 0,
        settings,
        replicas.open(reader.snapshot(), settings, memory));
  }

  /** Drops the tables that a query may have cached parts of after it had lost its locks. */
  public void discard(QuerySnapshot snapshot) {
    var suspect = snapshot.tables().stream().map(snapshot::key).toList();
    cache.dropIf(table -> suspect.contains(table.incarnation()));
  }

  /** The same object for as long as nothing changes. */
  public CacheSummary summary() {
    return cache.summary();
  }

  @Override
  public void close() {
    upkeep.background().close();
    cache.close();
  }
}
