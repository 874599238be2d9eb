package px.server.node;

/**
 * What placement needs to know of a node that is ready.
 *
 * @param ordinal fixed for the node's name while the coordinator runs
 * @param otherCpu from 0 to 1: the share of its cores that work other than px's takes
 * @param stalledMillis for how long its replica has been behind a position that the primary passed
 */
public record NodeLoad(
    String name, int ordinal, boolean primary, int cores, double otherCpu, long stalledMillis) {}
