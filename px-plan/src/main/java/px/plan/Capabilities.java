package px.plan;

/** What the engine computes by itself. The optimizer hands the rest to PostgreSQL. */
public interface Capabilities {
  /** Whether the engine has a kernel for this one node, whatever its children need. */
  boolean evaluates(Expr expr, SessionSettings settings);

  /** Whether the engine computes the aggregate, rather than send each of its rows to PostgreSQL. */
  boolean aggregates(AggregateCall call, SessionSettings settings);

  /** The same for a set-returning call. */
  boolean generates(Expr.Call call);
}
