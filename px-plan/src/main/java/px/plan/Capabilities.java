package px.plan;

/** What the engine computes by itself. The optimizer hands the rest to PostgreSQL. */
public interface Capabilities {
  /** Whether the engine has a kernel for this one node, whatever its children need. */
  boolean evaluates(Expr expr, SessionSettings settings);
}
