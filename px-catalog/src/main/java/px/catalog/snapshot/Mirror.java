package px.catalog.snapshot;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import px.catalog.Unsupported;
import px.catalog.snapshot.QuerySnapshot.Table;
import px.catalog.wal.FileVersions;

/**
 * A worker's copy of the change map, for the tables that it reads. It asks only for what it lacks.
 */
final class Mirror {
  private static final long MAX_BYTES = 96L << 20;
  private static final Known NOTHING = new Known(new FileVersions(), 0);

  /**
   * The versions of some tables, by OID, and the cut of the snapshot that they were asked for with.
   */
  record Refreshed(Map<Integer, FileVersions> tables, long cut) {}

  private record Key(long epoch, int database, int file) {}

  private record Known(FileVersions versions, long through) {}

  private final ChangeSource source;
  private final Cache<Key, Known> files =
      Caffeine.newBuilder()
          .maximumWeight(MAX_BYTES)
          .executor(Runnable::run)
          .<Key, Known>weigher(
              (_, known) -> (int) Math.min(known.versions().bytes(), Integer.MAX_VALUE))
          .build();

  Mirror(ChangeSource source) {
    this.source = source;
  }

  /**
   * Versions that are complete through the snapshot's LSN. Asks nothing if no table has changed.
   */
  Map<Integer, FileVersions> forSnapshot(QuerySnapshot snapshot) {
    Map<Integer, FileVersions> versions = new HashMap<>();
    List<Table> behind = new ArrayList<>();
    for (Table table : snapshot.tables()) {
      Known known = known(snapshot, table);
      if (known.through() >= table.newest()) {
        versions.put(table.oid(), known.versions());
      } else {
        behind.add(table);
      }
    }
    if (!behind.isEmpty()) {
      versions.putAll(ask(snapshot, behind, false, null, 0).tables());
    }
    return versions;
  }

  /** Versions that cover every commit that a snapshot opened before this call can see. */
  Refreshed afterOpening(QuerySnapshot snapshot, @Nullable String primarySnapshot, long witness) {
    return ask(snapshot, snapshot.tables(), true, primarySnapshot, witness);
  }

  private Refreshed ask(
      QuerySnapshot snapshot,
      List<Table> tables,
      boolean opened,
      @Nullable String primarySnapshot,
      long witness) {
    List<Known> before = new ArrayList<>();
    List<ChangeRequest.Wanted> wanted = new ArrayList<>();
    for (Table table : tables) {
      before.add(known(snapshot, table));
      wanted.add(
          new ChangeRequest.Wanted(
              table.oid(), table.file(), table.fingerprint(), before.getLast().through()));
    }
    ChangeReply reply =
        source.changes(
            new ChangeRequest(
                snapshot.epoch(),
                snapshot.id(),
                snapshot.database(),
                snapshot.databaseOid(),
                opened,
                primarySnapshot,
                witness,
                wanted));
    if (reply.refusal() != null) {
      throw new Unsupported(reply.refusal());
    }
    if (reply.diverged()) {
      throw ReplayWait.otherTimeline();
    }
    Map<Integer, FileVersions> versions = new HashMap<>();
    for (int i = 0; i < tables.size(); i++) {
      Known after =
          new Known(before.get(i).versions().with(reply.deltas().get(i)), reply.through());
      files
          .asMap()
          .merge(key(snapshot, tables.get(i)), after, (a, b) -> a.through() >= b.through() ? a : b);
      versions.put(tables.get(i).oid(), after.versions());
    }
    return new Refreshed(versions, reply.cut());
  }

  private Known known(QuerySnapshot snapshot, Table table) {
    return Objects.requireNonNullElse(files.getIfPresent(key(snapshot, table)), NOTHING);
  }

  private static Key key(QuerySnapshot snapshot, Table table) {
    return new Key(snapshot.epoch(), snapshot.databaseOid(), table.file());
  }
}
