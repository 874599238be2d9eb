package px.plan;

/** Where a slice runs. */
public enum Site {
  COORDINATOR,
  /** On each of the query's nodes. */
  WORKERS
}
