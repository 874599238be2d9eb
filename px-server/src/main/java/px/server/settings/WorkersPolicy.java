package px.server.settings;

/** The values of {@code polar_px_workers_policy}. */
public enum WorkersPolicy {
  /** One node. */
  LOCAL,
  /** Every chosen node, with {@code polar_px_dop_per_node} segments on each. */
  MULTI_NODES,
  /** Nodes and segments from the query's cost and the live load, with a queue. */
  AUTO
}
