package px.server.worker;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import px.catalog.connect.ConnectionPools;
import px.catalog.snapshot.ChangeSource;
import px.catalog.snapshot.QuerySnapshot;
import px.catalog.snapshot.SnapshotReaders;
import px.executor.cache.CacheSummary;
import px.executor.replica.ReplicaValues;
import px.executor.replica.Replicas;
import px.executor.run.Memory;
import px.executor.run.MemoryPool;
import px.executor.scan.Storage;
import px.plan.SessionSettings;
import px.server.config.CoordinatorConfig;
import px.server.config.ServerUrl;
import px.server.config.WorkerConfig;

/** What all queries in one process share: its connections, its cache and its memory. */
public final class Engine implements AutoCloseable {
  /** To each server, in each database. */
  private static final int CONNECTIONS = 32;

  private final List<ConnectionPools> pools;
  private final SnapshotReaders readers;
  private final Storage storage;
  private final Replicas replicas;
  private final MemoryPool memory;
  private final long queryMemoryBytes;
  private final Path spillFolder;

  private Engine(
      ServerUrl server,
      ServerUrl primary,
      ChangeSource changes,
      long cacheBytes,
      long queryMemoryBytes,
      Path spillFolder) {
    var primaryPools = new ConnectionPools(primary, CONNECTIONS);
    ConnectionPools localPools =
        server.hosts().equals(primary.hosts())
            ? primaryPools
            : new ConnectionPools(server, CONNECTIONS);
    this.pools = Stream.of(localPools, primaryPools).distinct().toList();
    this.readers = new SnapshotReaders(localPools, primaryPools, changes);
    this.storage = new Storage(readers, cacheBytes);
    this.replicas = new Replicas(readers::connect);
    this.memory = new MemoryPool(poolBytes(cacheBytes));
    this.queryMemoryBytes = queryMemoryBytes;
    this.spillFolder = spillFolder;
  }

  /**
   * Queries get half of what the cache leaves: a growing array is copied, and garbage needs room.
   */
  private static long poolBytes(long cacheBytes) {
    long heap = Runtime.getRuntime().maxMemory();
    return Math.clamp((heap - cacheBytes) / 2, heap / 16, heap / 3);
  }

  static Engine ofWorker(WorkerConfig config, ChangeSource changes) {
    return new Engine(
        config.server(),
        config.primary(),
        changes,
        config.cacheBytes(),
        config.queryMemoryBytes(),
        config.tempFolder());
  }

  /** The coordinator's has no cache, and asks the primary what a worker would ask its replica. */
  public static Engine ofCoordinator(CoordinatorConfig config, ChangeSource changes) {
    return new Engine(
        config.primaryAsWorker(),
        config.primaryAsWorker(),
        changes,
        0,
        Runtime.getRuntime().maxMemory() / 4,
        Path.of(System.getProperty("java.io.tmpdir")));
  }

  /** PostgreSQL as a calculator, outside any task. Close it. */
  public ReplicaValues replica(QuerySnapshot snapshot, SessionSettings settings) {
    return replicas.open(snapshot, settings, newAccount(queryMemoryBytes));
  }

  /** Closes the idle connections to a database. */
  public void retire(String database) {
    pools.forEach(each -> each.retire(database));
  }

  @Override
  public void close() {
    storage.close();
    pools.forEach(ConnectionPools::close);
  }

  SnapshotReaders readers() {
    return readers;
  }

  Storage storage() {
    return storage;
  }

  Memory newAccount(long atMost) {
    return new Memory(memory, Math.min(atMost, queryMemoryBytes), spillFolder);
  }

  CacheSummary cache() {
    return storage.summary();
  }

  /** Of the connections to this process's own server. */
  ConnectionPools.Usage connections() {
    return pools.getFirst().usage();
  }
}
