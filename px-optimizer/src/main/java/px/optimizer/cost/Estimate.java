package px.optimizer.cost;

/**
 * What the optimizer expects of one node of a sliced plan.
 *
 * @param rows over all nodes together; of a replicated operator, on each
 * @param segmentRows on one segment, as EXPLAIN prints them
 * @param startupCost microseconds of one core on one node before its first row, inputs included
 * @param totalCost the same for all of its rows
 * @param width bytes in a row
 */
public record Estimate(
    double rows, double segmentRows, double startupCost, double totalCost, int width) {}
