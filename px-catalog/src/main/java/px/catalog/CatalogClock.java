package px.catalog;

/** Tells the catalog cache when a database's catalog has changed. */
public interface CatalogClock {
  /** For a catalog that nobody changes. */
  CatalogClock STOPPED =
      new CatalogClock() {
        @Override
        public Version version(int database) {
          return new Version(0, 0);
        }

        @Override
        public boolean sees(String snapshot, Version version) {
          return true;
        }
      };

  /** The last commit known to have changed a catalog. */
  record Version(long epoch, long lsn) {}

  Version version(int database);

  /**
   * Whether a snapshot of the primary sees that commit, which reaches the WAL a moment before it
   * shows.
   */
  boolean sees(String snapshot, Version version);
}
