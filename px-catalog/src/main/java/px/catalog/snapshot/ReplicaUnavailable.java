package px.catalog.snapshot;

/** This worker's replica cannot serve the query, though another node or the primary may. */
public final class ReplicaUnavailable extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public ReplicaUnavailable(String reason) {
    super(reason, null, false, false);
  }
}
