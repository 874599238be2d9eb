package px.plan;

import java.util.List;

/**
 * What every process of a query is given to run.
 *
 * @param nodes the names of the nodes that take part; a node's position is its number in motions
 * @param dop segments per node
 * @param copies full scans that a better plan would have had, for every node to cache afterwards
 */
public record SlicedPlan(
    QueryPlan query,
    List<String> nodes,
    int dop,
    SessionSettings settings,
    List<Plan.Scan> copies) {
  public SlicedPlan(QueryPlan query, List<String> nodes, int dop, SessionSettings settings) {
    this(query, nodes, dop, settings, List.of());
  }

  /** One for each slice but the root's. */
  public List<Plan.Motion> motions() {
    return query.nodes().stream()
        .filter(Plan.Motion.class::isInstance)
        .map(Plan.Motion.class::cast)
        .toList();
  }
}
