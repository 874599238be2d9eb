package px.executor.scan;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import px.catalog.connect.Rows;
import px.catalog.connect.Sql;
import px.catalog.snapshot.QuerySnapshot;
import px.catalog.snapshot.SnapshotReaders;
import px.executor.cache.CachedTable.Identity;
import px.executor.cache.ColumnCache;

/**
 * Frees what no query can use any more: earlier epochs, and tables that were dropped or rewritten.
 * It looks only when a query comes, so as to keep no connection open to an idle database.
 */
final class Sweeper {
  private static final Logger LOG = LoggerFactory.getLogger(Sweeper.class);

  private final ColumnCache cache;
  private final SnapshotReaders readers;
  private final Duration interval;
  private final AtomicLong epoch = new AtomicLong();
  private final Map<String, Long> lastSweptNanos = new ConcurrentHashMap<>();

  Sweeper(ColumnCache cache, SnapshotReaders readers, Duration interval) {
    this.interval = interval;
    this.cache = cache;
    this.readers = readers;
  }

  void notice(QuerySnapshot snapshot) {
    if (epoch.getAndSet(snapshot.epoch()) != snapshot.epoch()) {
      lastSweptNanos.clear();
      cache.dropIf(table -> table.incarnation().epoch() != snapshot.epoch());
    }
    long now = System.nanoTime();
    String database = snapshot.database();
    Long last = lastSweptNanos.putIfAbsent(database, now);
    if (last != null
        && now - last > interval.toNanos()
        && lastSweptNanos.replace(database, last, now)) {
      Thread.startVirtualThread(() -> sweep(database));
    }
  }

  /** A replica that lags makes it drop a table too soon, which only costs reading it again. */
  private void sweep(String database) {
    List<Identity> tables =
        cache.tables().stream().filter(table -> table.database().equals(database)).toList();
    if (tables.isEmpty()) {
      return;
    }
    try (Connection connection = readers.connect(database)) {
      Set<List<Integer>> files =
          Set.copyOf(
              Rows.list(
                  connection,
                  "SELECT oid, relfilenode FROM pg_class WHERE oid = ANY (?::oid[])",
                  row -> List.of(Rows.oid(row, "oid"), Rows.oid(row, "relfilenode")),
                  Sql.oidArray(tables.stream().map(Identity::oid).toList())));
      Set<Identity> gone =
          tables.stream()
              .filter(table -> !files.contains(List.of(table.oid(), table.incarnation().file())))
              .collect(Collectors.toSet());
      cache.dropIf(gone::contains);
    } catch (SQLException e) {
      LOG.debug("could not look for dropped tables", e);
    }
  }
}
