package px.catalog;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import px.catalog.connect.ConnectionPools;
import px.catalog.connect.Rows;

/** The cached catalogs of a cluster's databases. */
public final class Catalogs {
  private final ConnectionPools catalogReader;
  private final ConnectionPools tableReader;
  private final CatalogClock clock;
  private final Map<String, Generation> generations = new ConcurrentHashMap<>();

  /**
   * Both pools lead to the primary.
   *
   * @param tableReader the workers' role, as pg_stats shows only what a role can read
   */
  public Catalogs(ConnectionPools catalogReader, ConnectionPools tableReader, CatalogClock clock) {
    this.catalogReader = catalogReader;
    this.tableReader = tableReader;
    this.clock = clock;
  }

  /**
   * A view for one statement to be bound and planned with. Costs no round trip unless the catalog
   * changed.
   */
  public Catalog catalog(String database) {
    return new Catalog(this, generation(database));
  }

  Generation generation(String name) {
    Generation known = generations.get(name);
    if (known != null && known.version().equals(clock.version(known.database().oid()))) {
      return known;
    }
    try (Connection connection = catalogReader.connect(name)) {
      Database database = DefinitionQueries.database(connection);
      CatalogClock.Version version = clock.version(database.oid());
      String snapshot =
          Rows.one(connection, "SELECT pg_current_snapshot()::text", row -> row.getString(1));
      Generation next = new Generation(database, version, known);
      if (clock.sees(snapshot, version)) {
        generations.put(name, next);
      }
      return next;
    } catch (SQLException e) {
      throw unreadable(e);
    }
  }

  <K, V> V load(Database database, Lookup<K, V> lookup, K key) {
    ConnectionPools pools = lookup.scope() == Lookup.Scope.ESTIMATE ? tableReader : catalogReader;
    try (Connection connection = pools.connect(database.name())) {
      return lookup.query().run(connection, key);
    } catch (SQLException e) {
      throw unreadable(e);
    }
  }

  private static Unsupported unreadable(SQLException e) {
    return new Unsupported("could not read the catalog: " + e.getMessage());
  }
}
