package px.catalog.snapshot;

import px.catalog.CatalogClock;
import px.catalog.wal.ChangeMap;
import px.catalog.wal.WalStream;

/** Dates catalogs by the change map. A new epoch makes every catalog old. */
record WalClock(WalStream wal) implements CatalogClock {
  @Override
  public Version version(int database) {
    ChangeMap map = wal.epoch().map();
    return new Version(map.epoch(), map.lastCatalogChange(database));
  }

  @Override
  public boolean sees(String snapshot, Version version) {
    ChangeMap map = wal.epoch().map();
    return map.epoch() == version.epoch() && map.cut(snapshot, version.lsn()) == version.lsn();
  }
}
