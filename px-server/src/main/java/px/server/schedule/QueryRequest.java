package px.server.schedule;

import px.server.settings.PxSettings;

/**
 * A statement, and who sent it.
 *
 * @param pid of the client's backend on the primary, which holds the statement's locks
 * @param cost of PostgreSQL's own plan
 */
public record QueryRequest(
    int pid, String role, String database, String text, PxSettings settings, double cost) {}
