package px.server.schedule;

import java.util.List;

/**
 * Where a query would run. It reserves nothing.
 *
 * @param nodes never empty
 * @param dop segments per node
 */
public record Placement(List<String> nodes, int dop) {}
