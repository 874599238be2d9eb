package px.server.node;

/**
 * The PostgreSQL server beside a worker, as the worker last saw it.
 *
 * @param slot a replica's replication slot; empty if it has none
 * @param replayed how far a replica has replayed the WAL
 */
public record ServerState(
    String host, int port, long systemId, boolean primary, String slot, long replayed) {}
