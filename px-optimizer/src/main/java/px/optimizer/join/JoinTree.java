package px.optimizer.join;

import org.jspecify.annotations.Nullable;

/**
 * One order in which to join a set of relations.
 *
 * @param probed null for a single relation
 * @param built null for a single relation
 */
record JoinTree(
    long set, double rows, double cost, @Nullable JoinTree probed, @Nullable JoinTree built) {}
