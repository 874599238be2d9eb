package px.catalog.snapshot;

import java.sql.Array;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import px.catalog.Catalog;
import px.catalog.Catalogs;
import px.catalog.Database;
import px.catalog.Relation;
import px.catalog.Unsupported;
import px.catalog.connect.ConnectionPools;
import px.catalog.connect.Rows;
import px.catalog.connect.ServerAddress;
import px.catalog.connect.Sql;
import px.catalog.snapshot.QuerySnapshot.Table;
import px.catalog.wal.ChangeMap;
import px.catalog.wal.FileDelta;
import px.catalog.wal.FileVersions;
import px.catalog.wal.Lsn;
import px.catalog.wal.WalStream;
import px.catalog.wal.WalStream.Epoch;

/**
 * The coordinator's side of the protocol: it follows the WAL, keeps the catalogs fresh, takes each
 * query's snapshot, and tells workers what changed. Whatever stands in the way is an {@link
 * Unsupported}.
 */
public final class Snapshots implements ChangeSource, AutoCloseable {
  private static final Duration SILENCE_LIMIT = Duration.ofSeconds(30);
  private static final int BRIEF_CONNECTIONS = 4;

  /** The snapshot is taken as the statement starts, and so before the positions are read. */
  private static final String TAKE =
      """
      SELECT pg_current_snapshot()::text AS snapshot, pg_export_snapshot() AS exported, %s,
             (SELECT array_agg(ARRAY[coalesce(pg_relation_filenode(oid)::int8, 0), coalesce(pg_relation_size(oid), 0)] ORDER BY n)
              FROM unnest(?::oid[]) WITH ORDINALITY AS t (oid, n)) AS files
      """;

  private static final String POSITIONS =
      "pg_current_wal_insert_lsn()::text AS inserted, pg_current_wal_flush_lsn()::text AS flushed,"
          + " pg_postmaster_start_time()::text AS started";
  private static final String BEGIN = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ;";
  private static final String TAKE_FRESH = BEGIN + TAKE.formatted(POSITIONS);

  /**
   * How the change map is doing, for monitoring.
   *
   * @param position how much of the primary's WAL it has read
   */
  public record Status(long epoch, long position) {}

  private record Positions(long inserted, long flushed) {}

  private record Taken(String snapshot, String exported, Positions positions, List<Object> files) {}

  // Apart, so that queries that hold all of one pool cannot starve the calls that would end them.
  private final ConnectionPools held;
  private final ConnectionPools brief;
  private final ConnectionPools statistics;
  private final WalFlusher flusher;
  private final WalStream wal;
  private final Catalogs catalogs;
  private final Map<Long, HeldSnapshot> running = new ConcurrentHashMap<>();
  private final AtomicLong lastId = new AtomicLong();

  /**
   * Starts following the primary in the background, and returns at once.
   *
   * @param coordinatorRole the primary, as the role with REPLICATION
   * @param workerRole the primary, as the role that reads tables
   * @param maxQueries how many snapshots may be held at once in each database
   */
  public Snapshots(ServerAddress coordinatorRole, ServerAddress workerRole, int maxQueries) {
    held = new ConnectionPools(coordinatorRole, maxQueries, SILENCE_LIMIT);
    brief = new ConnectionPools(coordinatorRole, BRIEF_CONNECTIONS, SILENCE_LIMIT);
    statistics = new ConnectionPools(workerRole, 2, SILENCE_LIMIT);
    flusher = new WalFlusher(new ConnectionPools(coordinatorRole, 1, SILENCE_LIMIT));
    List<ConnectionPools> pools = List.of(held, brief, statistics, flusher.pools());
    wal = WalStream.start(brief, () -> pools.forEach(ConnectionPools::retireAll));
    catalogs = new Catalogs(brief, statistics, new WalClock(wal));
  }

  /** A view of a database's catalog for one statement to be bound with. */
  public Catalog catalog(String database) {
    return catalogs.catalog(database);
  }

  /**
   * Binds a statement with a view of the catalog. The view can be a moment behind the primary, so a
   * refusal stands only if the view proves current; otherwise the statement is bound once more.
   */
  public <T> T bind(String database, Function<Catalog, T> binder) {
    Catalog catalog = catalog(database);
    try {
      return binder.apply(catalog);
    } catch (Unsupported refusal) {
      awaitFlushed(wal.epoch());
      if (catalog.isCurrent()) {
        throw refusal;
      }
      return binder.apply(catalog(database));
    }
  }

  /** Connections to the primary as the coordinator's role, for short statements. */
  public ConnectionPools servicePools() {
    return brief;
  }

  /** Throws {@link Unsupported}, with the cause, while the WAL is not being followed. */
  public Status status() {
    ChangeMap map = wal.epoch().map();
    return new Status(map.epoch(), map.position());
  }

  /**
   * Closes the idle connections to a database, which would stand in the way of dropping or copying
   * it.
   */
  public void retire(String database) {
    List.of(held, brief, statistics).forEach(pools -> pools.retire(database));
  }

  /**
   * Takes a snapshot in one round trip, or two if the primary has WAL to flush. The caller must
   * already hold the tables' locks on the client's connection.
   *
   * @param catalog the view that the statement was bound with
   * @param relations what it reads; partitions and inheritance children are added, and views are
   *     skipped
   * @param clientSnapshot what a REPEATABLE READ client's {@code pg_export_snapshot()} returned
   * @throws StaleCatalog if the statement should be bound again
   */
  public HeldSnapshot take(
      Catalog catalog, Collection<Integer> relations, @Nullable String clientSnapshot) {
    Epoch epoch = wal.epoch();
    if (!catalog.database().encoding().equals("UTF8")) {
      // Lengths in bytes and the order of the C collation would differ from the engine's.
      throw new Unsupported(
          "the database's encoding is %s, not UTF8".formatted(catalog.database().encoding()));
    }
    List<Relation> tables = storedTables(catalog, relations);
    String sql =
        clientSnapshot == null
            ? TAKE_FRESH
            : BEGIN
                + "SET TRANSACTION SNAPSHOT "
                + Sql.literal(clientSnapshot)
                + ";"
                + TAKE.formatted(POSITIONS);
    ServiceTransaction transaction = null;
    try {
      transaction = ServiceTransaction.begin(held, catalog.database().name());
      Taken taken =
          Rows.one(
              transaction.connection(),
              sql,
              row -> readTaken(row, epoch),
              Sql.oidArray(tables.stream().map(Relation::oid).toList()));
      long lsn = catchUp(epoch, taken.positions());
      if (!catalog.isCurrent()) {
        throw new StaleCatalog();
      }
      tables.forEach(Relation::requireReadable);
      HeldSnapshot snapshot =
          new HeldSnapshot(
              this, describe(epoch, catalog, tables, taken, lsn), taken.snapshot(), transaction);
      running.put(snapshot.snapshot().id(), snapshot);
      transaction = null;
      return snapshot;
    } catch (SQLException e) {
      throw Failures.of("take a snapshot on the primary", e);
    } finally {
      if (transaction != null) {
        transaction.close();
      }
    }
  }

  @Override
  public ChangeReply changes(ChangeRequest request) {
    try {
      Epoch epoch = epoch(request.epoch());
      long cut = request.opened() ? coverNewSnapshot(epoch, request) : 0;
      long through = epoch.map().position();
      List<FileDelta> deltas =
          request.tables().stream()
              .map(table ->
                  epoch.map().changesAfter(request.databaseOid(), table.file(), table.since()))
              .toList();
      boolean diverged = request.witness() != 0 && !epoch.map().hasEndTime(request.witness());
      return new ChangeReply(null, through, cut, diverged, deltas);
    } catch (Unsupported e) {
      return new ChangeReply(e.reason(), 0, 0, false, List.of());
    }
  }

  @Override
  public void close() {
    wal.close();
    List.of(held, brief, statistics, flusher.pools()).forEach(ConnectionPools::close);
  }

  /**
   * Checks, at a query's end, that its transaction lives and that its tables still read as they
   * did.
   */
  void verify(QuerySnapshot snapshot, Connection connection) {
    Epoch epoch = epoch(snapshot.epoch());
    try {
      flusher.await(epoch.map(), positions(connection, epoch).flushed());
    } catch (SQLException e) {
      throw Failures.of("keep the query's snapshot on the primary", e);
    }
    Catalog catalog = catalog(snapshot.database());
    snapshot
        .tables()
        .forEach(table -> requireFingerprint(catalog, table.oid(), table.fingerprint()));
  }

  void forget(QuerySnapshot snapshot) {
    running.remove(snapshot.id());
  }

  /**
   * A replica shows only commits that the primary has flushed; the primary also shows asynchronous
   * ones.
   */
  private long coverNewSnapshot(Epoch epoch, ChangeRequest request) {
    HeldSnapshot query = running.get(request.query());
    if (query != null) {
      query.noteReplicaRead();
    }
    Positions positions = awaitFlushed(epoch);
    String snapshot = request.primarySnapshot();
    long cut = snapshot == null ? 0 : epoch.map().cut(snapshot, catchUp(epoch, positions));
    Catalog catalog = catalog(request.database());
    request
        .tables()
        .forEach(table -> requireFingerprint(catalog, table.oid(), table.fingerprint()));
    return cut;
  }

  /** Waits for the map to hold all that the primary has flushed. */
  private Positions awaitFlushed(Epoch epoch) {
    Positions positions;
    try (Connection connection = brief.connect()) {
      positions = positions(connection, epoch);
    } catch (SQLException e) {
      throw Failures.of("read the primary's WAL position", e);
    }
    flusher.await(epoch.map(), positions.flushed());
    return positions;
  }

  private static void requireFingerprint(Catalog catalog, int oid, long fingerprint) {
    Relation relation = catalog.relation(oid);
    if (relation.fingerprint() != fingerprint) {
      throw new Unsupported(
          "the definition of \"%s\" changed while the query ran".formatted(relation.name()));
    }
    relation.requireReadable();
  }

  /** Has all WAL inserted so far flushed and read, and returns where it ends. */
  private long catchUp(Epoch epoch, Positions positions) {
    long lsn = epoch.format().recordEnd(positions.inserted());
    if (positions.flushed() < lsn) {
      flusher.flush(epoch.map(), lsn);
    }
    flusher.await(epoch.map(), lsn);
    return lsn;
  }

  private QuerySnapshot describe(
      Epoch epoch, Catalog catalog, List<Relation> relations, Taken taken, long lsn) {
    Database database = catalog.database();
    ChangeMap map = epoch.map();
    List<Table> tables = new ArrayList<>();
    for (Relation relation : relations) {
      Long[] fileAndSize = (Long[]) taken.files().get(tables.size());
      int file = fileAndSize[0].intValue();
      long blocks = fileAndSize[1] / database.blockSize();
      if (file == 0 || blocks > FileVersions.MAX_BLOCKS) {
        throw new Unsupported(
            "\"%s\" is %s"
                .formatted(relation.name(), file == 0 ? "gone" : "too large; partition it"));
      }
      tables.add(
          new Table(
              relation.oid(),
              relation.sqlName(),
              file,
              (int) blocks,
              relation.fingerprint(),
              map.newest(database.oid(), file)));
    }
    return new QuerySnapshot(
        lastId.incrementAndGet(),
        map.epoch(),
        epoch.systemId(),
        epoch.timeline(),
        database.name(),
        database.oid(),
        lsn,
        map.cut(taken.snapshot(), lsn),
        taken.exported(),
        List.copyOf(tables),
        catalog.userNames());
  }

  private static List<Relation> storedTables(Catalog catalog, Collection<Integer> relations) {
    Map<Integer, Relation> tables = new LinkedHashMap<>();
    for (int oid : relations) {
      for (Relation member : catalog.family(oid)) {
        if (member.hasStorage() && member.persistence() == Relation.Persistence.PERMANENT) {
          tables.put(member.oid(), member);
        }
      }
    }
    return List.copyOf(tables.values());
  }

  private Epoch epoch(long expected) {
    Epoch epoch = wal.epoch();
    if (epoch.map().epoch() != expected) {
      throw new Unsupported("px lost its WAL stream from the primary while the query ran");
    }
    return epoch;
  }

  private Taken readTaken(ResultSet row, Epoch epoch) throws SQLException {
    Array files = row.getArray("files");
    return new Taken(
        row.getString("snapshot"),
        row.getString("exported"),
        readPositions(row, epoch),
        files == null ? List.of() : List.of((Object[]) files.getArray()));
  }

  private Positions positions(Connection connection, Epoch epoch) throws SQLException {
    return Rows.one(connection, "SELECT " + POSITIONS, row -> readPositions(row, epoch));
  }

  private Positions readPositions(ResultSet row, Epoch epoch) throws SQLException {
    if (!row.getString("started").equals(epoch.serverStart())) {
      wal.restart(epoch);
      throw new Unsupported("the primary has changed, and px has yet to follow the new one");
    }
    return new Positions(Lsn.parse(row.getString("inserted")), Lsn.parse(row.getString("flushed")));
  }
}
