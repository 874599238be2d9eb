package px.optimizer;

import java.util.List;
import java.util.Optional;
import java.util.function.IntToLongFunction;
import px.catalog.Catalog;
import px.hints.Hints;
import px.plan.Capabilities;
import px.plan.SessionSettings;

/**
 * All that a plan depends on beside the query.
 *
 * @param nodes the names of the nodes that take part
 * @param dop segments per node
 * @param cores those of the node that has the fewest
 * @param blocks a relation's present size, by oid; negative if unknown
 */
public record Environment(
    Catalog catalog,
    Hints hints,
    List<String> nodes,
    int dop,
    Cores cores,
    SessionSettings settings,
    Capabilities capabilities,
    CacheContents cache,
    IntToLongFunction blocks,
    PrimaryPlan primary) {
  /**
   * What is known of PostgreSQL's own plan.
   *
   * @param cost its total; infinite if unknown
   * @param divided the name of the table whose sequential scan is all that its parallel workers
   *     share out, if any
   */
  public record PrimaryPlan(double cost, Optional<String> divided) {
    public static final PrimaryPlan UNKNOWN =
        new PrimaryPlan(Double.POSITIVE_INFINITY, Optional.empty());
  }

  /**
   * What a node has to compute with.
   *
   * @param all what its server's own parallel workers would find
   * @param own the query's part, within its dop and beside its other nodes on the same host
   */
  public record Cores(int all, int own) {}
}
