package px.optimizer;

import java.util.List;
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
 * @param blocks a relation's present size, by oid; negative if unknown
 * @param primaryCost the total cost of PostgreSQL's own plan; infinite if unknown
 */
public record Environment(
    Catalog catalog,
    Hints hints,
    List<String> nodes,
    int dop,
    SessionSettings settings,
    Capabilities capabilities,
    CacheContents cache,
    IntToLongFunction blocks,
    double primaryCost) {}
