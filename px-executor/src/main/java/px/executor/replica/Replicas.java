package px.executor.replica;

import java.sql.Connection;
import java.sql.SQLException;
import px.catalog.snapshot.QuerySnapshot;
import px.executor.run.Memory;
import px.plan.SessionSettings;

/**
 * A process's way to have PostgreSQL compute over values, and what it remembers between queries.
 */
public final class Replicas {
  private final Connector connector;
  private final KnownOrders orders = new KnownOrders();

  /** Lends pooled connections of the workers' role, in autocommit mode. */
  @FunctionalInterface
  public interface Connector {
    Connection connect(String database) throws SQLException;
  }

  public Replicas(Connector connector) {
    this.connector = connector;
  }

  /** Takes no connection until one is needed. */
  public ReplicaValues open(QuerySnapshot snapshot, SessionSettings settings, Memory memory) {
    return new ReplicaValues(
        new Statements(connector, snapshot, new ClientSettings(settings), memory),
        orders,
        snapshot.databaseOid());
  }
}
